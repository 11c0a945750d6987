"""HTML is built only through `tag`, which escapes every string that it did not make itself."""

from collections.abc import Iterable
from html import escape
from string import ascii_uppercase

from sparring.records.wording import visible

COLOURS = 8


class Html(str):
    """Markup, as opposed to text."""


Content = str | None | Iterable["Content"]


def tag(name: str, /, *children: Content, **attributes: object) -> Html:
    """`name` may carry classes, as in `p.note`. An attribute's underscores become hyphens."""
    element, *classes = name.split(".")
    given = {"class": " ".join(classes), **{key.replace("_", "-"): value for key, value in attributes.items()}}
    opening = "".join(f' {key}="{escape(str(value))}"' for key, value in given.items() if value not in ("", None))
    return Html(f"<{element}{opening}>" + ("" if element in ("meta", "img") else f"{_markup(children)}</{element}>"))


def colour_of(letter: str) -> str:
    """The class that gives a run its colour."""
    return f"c{ascii_uppercase.index(letter[0]) % COLOURS}"


def badge(letter: str) -> Html:
    return tag(f"span.badge.{colour_of(letter)}", letter)


def _markup(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(visible(content.replace("\r\n", "\n")))
    return "".join(map(_markup, content or ()))
