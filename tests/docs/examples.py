"""Finds the commands, snippets and files in a page of the manual."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_BLOCK_OR_SPAN = re.compile(
    r"^ *(?P<fence>`{3,})(?P<language>\w*)\n(?P<body>.*?)^ *(?P=fence)$|`(?P<span>sparring \w+ [^`]*=[^`]*)`",
    re.DOTALL | re.MULTILINE,
)
_FILE_NAME = re.compile(r"(?:# @package.*\n)?# ([\w./-]+\.\w+)\n")
_HERE_DOCUMENT = re.compile(r"cat > (\S+) <<'EOF'")
_PATTERN = re.compile(r"…|key=value")  # the form of a command, and not one to type
_COMMAND = ("sparring ", "make ", "$ ")


class Example(NamedTuple):
    """`kind` is command, python, file, json or yaml. A block of any other text is output."""

    kind: str
    text: str
    name: str = ""  # of a file


def examples_in(page: str) -> Iterator[Example]:
    for found in _BLOCK_OR_SPAN.finditer(page):
        language, body = found["language"], dedent(found["body"] or "")
        if span := found["span"]:
            if not _PATTERN.search(span):
                yield Example("command", " ".join(span.split()))
        elif file := _FILE_NAME.match(body):
            yield Example("file", body, file[1])
        elif language in ("python", "json", "yaml"):
            yield Example(language, body)
        elif language in ("sh", "bash", "console") or (not language and body.startswith(_COMMAND)):
            yield from _commands(body)


def _commands(block: str) -> Iterator[Example]:
    """In a block with `$` prompts, the other lines are output."""
    lines = iter(block.replace("\\\n", " ").splitlines())
    for line in lines:
        if block.startswith("$ ") and not line.startswith("$ "):
            continue
        line = line.removeprefix("$ ")
        if here := _HERE_DOCUMENT.fullmatch(line):
            yield Example("file", "".join(f"{each}\n" for each in iter(lines.__next__, "EOF")), here[1])
            continue
        while (words := _words(line)) is None:
            line += f"\n{next(lines)}"
        if words:
            yield Example("command", line)


def _words(line: str) -> list[str] | None:
    try:
        return shlex.split(line, comments=True)
    except ValueError:  # a quotation goes on in the next line
        return None
