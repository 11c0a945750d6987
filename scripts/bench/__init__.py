"""Speed benchmarks against the loopback stand-in. From the repository's root: `python -m scripts.bench --help`."""
