"""Measure the viewer's Browse page: `python -m scripts.bench.view [--debates N] [--keep FOLDER]`.

The run has the debates of `scripts.bench.export`, every hundredth marked unsolved, and their whole dataset. A page
is one run of the viewer's real script under Streamlit's AppTest, so a browser's drawing is not counted.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from scripts.bench.export import debates
from sparring.curate import build_dataset
from sparring.records import Outcome, Transcript
from tests.support.debates import GRADER, settings
from tests.support.pages import Tab, open_journal, viewer_of, write_to


def store(run: Path, count: int) -> None:
    def journalled() -> Iterator[Transcript]:
        made = debates(count, solved=True)
        with open_journal(run) as journal:
            while batch := list(islice(made, 100)):
                batch[-1] = replace(batch[-1], outcome=Outcome.TURN_LIMIT, verified=False)
                write_to(journal, *batch)
                yield from batch

    build_dataset(journalled(), run / "dataset", settings(), GRADER, "")


def timed(name: str, action: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    print(f"{name:52}{time.perf_counter() - wall:6.2f} s wall{time.process_time() - cpu:6.2f} s CPU")


def measure(run: Path, count: int) -> None:
    viewer = viewer_of(f"runs=[{run / 'nothing'}]")
    tab = Tab(viewer)  # Streamlit's start, which a server has behind it
    viewer.settings.runs[:] = [str(run)]
    timed("first page", tab.reload)
    timed("filtered page, while the run is being read", lambda: tab.set(verdict=["not verified"]))
    timed("reading the rest, between pages", lambda: viewer.reader(run).catch_up(3600))
    assert f"{count:,} debates" in tab.reload().text
    for key, value, unset in [
        ("verdict", ["verified"], []),
        ("outcome", ["turn_limit"], []),
        ("model", ["maker/critic"], []),
        ("kind", ["includes"], []),
        ("reason", "verified", ""),
        ("reason", "gave no rows", ""),
        ("text", "today", ""),
        ("text", "nowhere at all", ""),
        ("text", "zq", ""),
    ]:
        timed(f"{key}: {value}", lambda key=key, value=value: tab.set(**{key: value}))
        tab.set(**{key: unset})
    tab.app.pagination[0].set_value(count // 8)
    timed("last page", tab.reload)
    tab.app.query_params["tab"] = "Training rows"
    timed("a debate's training rows", tab.reload)
    assert "In the dataset" in tab.text
    timed("a view's last row", lambda: tab.go(show="rows", row="9" * 9))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debates", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the run here, and use it again")
    parser.add_argument("--store", type=Path, help="only write the run here")
    asked = parser.parse_args()
    if asked.store:
        return store(asked.store, asked.debates)
    with TemporaryDirectory() as scratch:
        run = asked.keep or Path(scratch, "run")
        if not run.exists():  # in a process of its own, so that its memory is not counted
            command = [sys.executable, "-m", __spec__.name, "--store", str(run), "--debates", str(asked.debates)]
            subprocess.run(command, check=True)
        return measure(run, asked.debates)


if __name__ == "__main__":
    main()
