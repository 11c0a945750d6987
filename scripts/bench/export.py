"""Measure the dataset build: `python -m scripts.bench.export [--debates N ...] [key=value ...]`.

Each debate has six replies of 600 characters. `build` is `build_dataset` alone, as a run calls it. `export` is the
whole `sparring export` process, which also starts Python and reads the transcripts back from Parquet.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from sparring.curate import build_dataset
from sparring.records import Transcript
from tests.support.debates import GRADER, Debate, five_words, names, settings, store_run, tagged

REPLY_CHARACTERS = 600
BUILD_DEBATES = 5000
WORDS = names(3000)


def debates(count: int, solved: bool) -> Iterator[Transcript]:
    chance = random.Random(0)

    def prose(characters: int) -> str:
        return ". ".join(" ".join(chance.choices(WORDS, k=12)) for _ in range(9))[:characters] + "."

    for word in names(count):
        debate = Debate(five_words(word))
        for right in (False, False, solved):
            answer = f"The {chance.choice(WORDS)} saw {word} {'today' if right else f'near {chance.choice(WORDS)}'}."
            debate.propose(tagged(answer, prose(REPLY_CHARACTERS - 70)), tell=True)
            debate.review(f"{prose(REPLY_CHARACTERS - 10)}\n{'FINISHED' if right else 'REVISE'}")
        yield debate.end()


def build_ms(folder: Path, solved: bool, overrides: list[str]) -> float:
    """CPU per debate, decoding each from JSON included: the best of three."""
    stored = [msgspec.json.encode(debate) for debate in debates(BUILD_DEBATES, solved)]
    decode, times = msgspec.json.Decoder(Transcript).decode, []
    for _ in range(3):
        start = time.process_time()
        build_dataset(map(decode, stored), folder, settings(*overrides), GRADER, "")
        times.append(time.process_time() - start)
    return min(times) / BUILD_DEBATES * 1000


def store(run: Path, count: int) -> None:
    """In a process of its own, because a child's peak memory starts from its parent's."""
    subprocess.run([sys.executable, "-m", __spec__.name, "--store", str(run), "--debates", str(count)], check=True)


def measured(command: str, *overrides: str) -> str:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "sparring", command, *overrides], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The {command} failed.")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    return f"{wall:.1f} s wall, {cpu:.1f} s CPU, {usage.ru_maxrss / 1024:.0f} MB"


def export_line(folder: Path, count: int, overrides: list[str]) -> str:
    store(run := folder / "run", count)
    return f"export, {count:,} solved debates: {measured('export', f'runs=[{run}]', f'out={folder}', *overrides)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--debates", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--store", type=Path, help="only write a run of that many debates here")
    asked = parser.parse_args()
    if asked.store:
        store_run(asked.store, debates(asked.debates[0], solved=True))
        return
    with TemporaryDirectory() as scratch:
        for count in asked.debates:
            print(export_line(Path(scratch), count, asked.overrides))
        for name, solved in (("solved", True), ("failed", False)):
            print(
                f"build, {name} debates: {build_ms(Path(scratch) / 'built', solved, asked.overrides):.3f} ms CPU each"
            )


if __name__ == "__main__":
    main()
