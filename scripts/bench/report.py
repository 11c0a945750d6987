"""Measure the whole `sparring report` process: `python -m scripts.bench.report [--debates N ...]`.

The debates are those of `bench_export`. A copy of the run serves as the baseline to compare it with.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.bench.export import measured, store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debates", type=int, nargs="*", default=[10_000, 100_000])
    for count in parser.parse_args().debates:
        with TemporaryDirectory() as scratch:
            run = Path(scratch, "run")
            store(run, count)
            print(f"report, one run of {count:,} debates: {measured('report', f'runs=[{run}]')}")
            baseline = shutil.copytree(run, Path(scratch, "baseline"))
            (baseline / "config.yaml").write_text("protocol: {name: best_of_n}")
            print(f"report, two such runs compared: {measured('report', f'runs=[{scratch}]')}")


if __name__ == "__main__":
    main()
