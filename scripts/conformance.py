"""Hold `sparring check` to outside verdicts: python -m scripts.conformance FOLDER

FOLDER holds JSONL seed files whose rows also have a `response` and the `expected` verdict.
--references FILE:COLUMN also runs the reference solutions in that column against the file's tests.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

# How many right answers may go without a pass, by file name and number of rows. No file may have a false pass.
MISSES_ALLOWED = {"ifeval": lambda rows: 1, "gsm8k": lambda rows: rows // 1000}


def read(path):
    with path.open("rb") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def verdicts(path, *overrides):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "verdicts.jsonl")
        command = [sys.executable, "-m", "sparring", "check", f"task.path={path}", f"out={out}", *overrides]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
            sys.exit(f"sparring check failed on {path}")
        return read(out)


def tally(lines):
    counts = Counter(line["status"] for line in lines)
    return ", ".join(f"{counts[status]:,} {status}" for status in ("pass", "fail", "unread"))


def references_pass(source):
    path, _, column = source.rpartition(":")
    start = time.perf_counter()
    lines = verdicts(path, f"task.columns.response={column}")
    rate = len(lines) / (time.perf_counter() - start)
    print(f"{Path(path).name}: reference solutions: {tally(lines)}; {rate:.0f} a second, start-up included")
    return all(line["passed"] for line in lines)


def conforms(path):
    rows = list(enumerate(zip(read(path), verdicts(path), strict=True), 1))
    false_passes = [number for number, (row, verdict) in rows if verdict["passed"] and not row["expected"]]
    misses = [number for number, (row, verdict) in rows if row["expected"] and not verdict["passed"]]
    allowed = MISSES_ALLOWED.get(path.stem, lambda rows: 0)(len(rows))
    print(
        f"{path.name}: {len(rows):,} rows, {len(false_passes)} false passes, {len(misses)} missed ({allowed} allowed)"
    )
    for name, expected in (("right", True), ("wrong", False)):
        print(f"  {name} answers: {tally(verdict for _, (row, verdict) in rows if row['expected'] == expected)}")
    for name, numbers in (("false passes", false_passes), ("missed", misses)):
        if numbers:
            print(f"  {name}: rows {numbers[:20]}")
    return not false_passes and len(misses) <= allowed


def gate_is_fair(path):
    """The sense gate may reject at most 3% of real answers that meet their constraints."""
    right = [verdict for verdict in verdicts(path, "task.sense=true") if verdict["status"] == "pass"]
    rejected = sum(bool(verdict["sense_findings"]) for verdict in right)
    print(f"{path.name}: the sense gate rejects {rejected} of {len(right):,} passing answers (3% allowed)")
    return rejected <= 0.03 * len(right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--references", nargs="+", default=[], metavar="FILE:COLUMN")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.jsonl"))
    if not paths:
        parser.error("there is no .jsonl file in that folder")
    results = [*map(conforms, paths), *(gate_is_fair(path) for path in paths if path.stem == "collie")]
    results += map(references_pass, arguments.references)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
