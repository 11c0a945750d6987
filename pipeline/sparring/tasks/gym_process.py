"""The process that generates reasoning-gym's entries. It writes one a line as JSON, or a string on failure."""

import sys
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import count
from typing import Any

import msgspec

from sparring.tasks.generated import stream_seed

# Some datasets' items depend on their `size`, so it must not follow task.count.
_BLOCK = 500


def _entries(name: str, options: dict[str, Any], seed: int) -> Iterator[dict[str, Any] | str]:
    try:
        from reasoning_gym.factory import DATASETS, create_dataset

        if name not in DATASETS:
            near = get_close_matches(name, DATASETS) or sorted(DATASETS)
            yield f"task.dataset: reasoning-gym has no {name!r}. Try {', '.join(near)}."
            return
        for block in count():
            dataset = create_dataset(name, seed=stream_seed(seed, block) % 2**31, size=_BLOCK, **options)
            yield from (_solved(dataset[index]) for index in range(_BLOCK))
    except Exception as error:  # it validates its settings with `assert`
        yield f"reasoning-gym's {name} failed: {error}. Check task.options."


def _solved(entry: dict[str, Any]) -> dict[str, Any]:
    """Some of intermediate_integration's answers only restate the integral, which must not pass."""
    if "Integral(" not in str(entry["answer"]):
        return entry
    from sympy import sympify

    return entry | {"answer": str(sympify(entry["answer"]).doit())}


def main() -> None:
    out, sys.stdout = sys.stdout.buffer, sys.stderr  # a few generators print as they go
    for entry in _entries(*msgspec.json.decode(sys.argv[1])):
        out.write(msgspec.json.encode(entry, enc_hook=lambda numpy_value: numpy_value.tolist()) + b"\n")
        out.flush()


if __name__ == "__main__":
    main()
