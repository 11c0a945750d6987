"""The benchmark's prompts. They are cut from one stream, in which no puzzle comes twice."""

from functools import cache
from itertools import islice
from pathlib import Path

import msgspec

from sparring.records.digest import digest
from sparring.records.files import replacing
from sparring.tasks import Sentences, read_seeds

WORK = Path("outputs", "bench", "lift")
SIZES = {"test": 400, "validation": 200, **{f"train-{number}": 1200 for number in range(4)}}
_STREAM = 7


def task_of(part: str) -> list[str]:
    return ["task=file", f"task.path={_files()[part]}", "task.sense=true"]


@cache
def _files() -> dict[str, Path]:
    """Each is named by its content, so that what was made from other prompts is never reused."""
    task = Sentences(count=None, sense=True, checker=None, checker_timeout_s=10, difficulty="easy", kinds=None)
    stream, files = read_seeds(task, _STREAM), {}
    for part, size in SIZES.items():
        rows = [{"prompt": seed.prompt, "checks": seed.checks} for seed in islice(stream, size)]
        files[part] = WORK / f"{part}-{digest(rows)[:8]}.jsonl"
        if not files[part].exists():
            with replacing(files[part]) as draft:
                draft.write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return files
