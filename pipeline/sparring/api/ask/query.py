"""One query as an ordinary run: it becomes a seed file, so that its text never passes through Hydra or a shell."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from sparring.records import SparringError
from sparring.records.digest import digest

Checks = Sequence[dict[str, Any]]

_QUERIES = Path("outputs", "queries")


def task_for(query: str, answer: str | None = None, checks: Checks = ()) -> list[str]:
    """The settings of a task whose one seed is this query."""
    row = {"prompt": query, "answer": answer, "checks": list(checks)}
    try:
        content = msgspec.json.encode(row)
    except UnicodeEncodeError as error:
        raise SparringError("The question is not UTF-8 text. Convert it, and ask again.") from error
    seed_file = _QUERIES / f"query-{digest(row)[:12]}.jsonl"
    if not seed_file.exists():
        _QUERIES.mkdir(parents=True, exist_ok=True)
        draft = seed_file.with_name(f".{uuid.uuid4().hex}")  # its own, as two callers may ask the same at once
        draft.write_bytes(content)
        draft.replace(seed_file)
    return ["task=file", f"task.path={seed_file}"]
