"""Measure where seeds come from: `python -m scripts.bench.seeds generate|read|solve [--count N]`."""

import argparse
import csv
import json
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from sparring.records import Seed
from sparring.records.digest import digest
from sparring.tasks import Difficulty, read_seeds
from tests.support.seed_files import task

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def seeds(name: str, **settings: Any) -> Iterator[Seed]:
    return read_seeds(task(name, **settings), seed=0)


def generate(count: int) -> None:
    """CPU time a seed, and peak memory."""
    for difficulty in get_args(Difficulty):
        start = time.process_time()
        made = sum(1 for _ in seeds("sentences", difficulty=difficulty, count=count))
        micros = (time.process_time() - start) / made * 1e6
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{difficulty:7}{made:,} seeds, {micros:.0f} µs each, peak {peak} MB", flush=True)


def read(count: int) -> None:
    """Rows a CPU second from each format."""
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq

    made = seeds("sentences", difficulty="medium", count=count)
    rows = [{"prompt": seed.prompt, "checks": json.dumps(seed.checks), "note": digest(seed)} for seed in made]
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        with (folder / "a.csv").open("w", newline="") as file:
            csv.writer(file).writerows(table)
        pq.write_table(pa.Table.from_pylist(rows), folder / "a.parquet")
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for cells in table:
            sheet.append(cells)
        book.save(folder / "a.xlsx")
        for path in sorted(folder.iterdir()):
            start = time.process_time()
            total = sum(1 for _ in seeds("file", path=str(path)))
            print(f"{path.suffix:9}{total / (time.process_time() - start):,.0f} rows a second")


def solve(count: int) -> None:
    """How often a small model's first try at a bare easy prompt passes, sense gate included."""
    from transformers import pipeline, set_seed

    from sparring.checks import Grader

    set_seed(0)
    model = pipeline("text-generation", SMALL_MODEL, dtype="float32")
    model.tokenizer.padding_side = "left"
    grader, tally = Grader(), Counter[str]()
    easy = seeds("sentences", difficulty="easy", count=count)
    while batch := list(islice(easy, 25)):
        chats = [[{"role": "user", "content": seed.prompt}] for seed in batch]
        outputs = model(chats, batch_size=len(batch), max_new_tokens=40, do_sample=True, temperature=0.7)
        for seed, output in zip(batch, outputs, strict=True):
            reply = output[0]["generated_text"][-1]["content"]
            result = "pass" if grader.grade(seed, reply)[1].passed else "fail"
            tally[result] += 1
            print(result, repr(seed.prompt), repr(reply))
    print(f"{tally['pass']} of {count} passed")


if __name__ == "__main__":
    jobs = {"generate": generate, "read": read, "solve": solve}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--count", type=int, default=20_000)
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.count)
