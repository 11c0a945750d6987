"""Rows of plain text, JSON Lines and JSON files."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparring.records import SparringError
from sparring.tasks.columns import folded, prompt_names
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import File
from sparring.tasks.values import MAX_CHARACTERS, is_unicode, json_at, parse_json

MAX_JSON_BYTES = 256_000_000
_VISIBLE = re.compile(r"\S")


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def extension_of(path: Path) -> str:
    return (path.with_suffix("") if is_packed(path) else path).suffix.lower()


def lines(path: Path, encoding: str, limit: int = MAX_CHARACTERS) -> Iterator[str]:
    advice = "Save the file as UTF-8, or name its encoding, such as task.encoding=cp1252 or task.encoding=utf-16."
    try:
        # Undecodable bytes become surrogates, so that their line can be named.
        opener = gzip.open if is_packed(path) else open
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), 1):
                if not is_unicode(line):
                    raise SparringError(f"line {number}: this is not {encoding.removesuffix('-sig')} text. {advice}")
                if "\0" in line:
                    raise SparringError(f"line {number}: it holds a NUL character. Remove it. {advice}")
                if len(line) > limit:
                    raise SparringError(f"line {number}: it is past the limit of {limit:,} characters. Shorten it.")
                yield line.removeprefix("\ufeff")  # files joined with `cat` have a mark at each join
    except (LookupError, UnicodeError) as error:
        raise SparringError(f"it cannot be read as {encoding} ({error}). {advice}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise SparringError(f"it cannot be unpacked ({error}). Download or compress it again.") from error


def text_rows(path: Path, task: File) -> Iterator[Row]:
    for number, line in enumerate(lines(path, task.encoding), 1):
        if prompt := line.strip():
            yield f"line {number}", {"prompt": prompt}


def jsonl_rows(path: Path, task: File) -> Iterator[Row]:
    for number, line in enumerate(lines(path, task.encoding), 1):
        if not line or line.isspace():
            continue
        try:
            row = parse_json(line)
        except SparringError as error:
            raise SparringError(f"line {number}: {error} A .jsonl file has one whole object on each line.") from error
        yield f"line {number}", row


def json_rows(path: Path, task: File) -> Iterator[Row]:
    """A list of rows, an object around one such list, or rows one after another as `Dataset.to_json` writes them."""
    too_large = SparringError(f"a .json file is read whole, and {MAX_JSON_BYTES:,} bytes is the limit. Use .jsonl.")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise too_large
    text, size = [], 0
    for line in lines(path, task.encoding, MAX_JSON_BYTES):
        text.append(line)
        if (size := size + len(line)) > MAX_JSON_BYTES:  # once unpacked
            raise too_large
    rows = (row for document in _documents("".join(text)) for row in _unwrapped(document, prompt_names(task)))
    for number, row in enumerate(rows, 1):
        yield f"row {number}", row


def _documents(text: str) -> Iterator[Any]:
    end = 0
    while start := _VISIBLE.search(text, end):
        try:
            document, end = json_at(text, start.start())
        except json.JSONDecodeError as error:
            raise SparringError(
                f"line {error.lineno}: this is not JSON ({error.msg}: character {error.colno}). Fix it."
            ) from error
        yield document


def _unwrapped(document: Any, names: list[set[str]]) -> list[Any]:
    if isinstance(document, list):
        return document
    for prompts in names if isinstance(document, dict) else ():
        if _is_row(document, prompts):
            break
        lists = [rows for rows in document.values() if isinstance(rows, list) and rows and _is_row(rows[0], prompts)]
        if len(lists) > 1:
            raise SparringError(f"it holds {len(lists)} lists of rows. Save the one you want in a file of its own.")
        if lists:
            return lists[0]
    return [document]


def _is_row(value: Any, prompts: set[str]) -> bool:
    return isinstance(value, dict) and not prompts.isdisjoint(map(folded, value))
