"""The viewer's pieces of HTML, made with the report's `tag`, in which every plain string is text."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from sparring.records import Image, SparringError
from sparring.report.notes import Note, Tone
from sparring.report.page.markup import Content, Html, tag

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_LONGEST_TEXT = 20_000  # the rest of a longer one is folded
_FENCED = re.compile(r"(^```.*?(?:^```$\n?|\Z))", re.MULTILINE | re.DOTALL)


def picture(image: Image) -> Html:
    if image.media_type not in _PICTURES:
        return tag("span.faint", f"An image of type {image.media_type}")
    source = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
    return tag("img", alt="An image that came with the seed", src=source)


def folded(title: Content, *parts: Content) -> Html:
    return tag("details", tag("summary", title), *parts)


def text_of(text: str) -> Html:
    """Every character is shown. Code between fences is only set in another type."""
    pieces, rest = _FENCED.split(text[:_LONGEST_TEXT]), text[_LONGEST_TEXT:]
    shown = (tag("div.code", piece) if place % 2 else piece for place, piece in enumerate(pieces))
    return tag("div.text", shown, folded(f"{len(rest):,} more characters", rest) if rest else None)


def badge(note: Note) -> Html:
    return tag(f"span.badge.{note.tone}", note.label)


def tiles(figures: dict[str, str]) -> Html:
    return tag("div.tiles", *(tag("div.tile", tag("b", value), tag("span", name)) for name, value in figures.items()))


def put(*parts: Content) -> None:
    # Streamlit dedents what it is given, which would change the text's own lines.
    st.html(tag("div.sparring", *parts).replace("\n", "&#10;"))


def notice(text: str, tone: Tone = "plain") -> None:
    put(tag(f"div.notice.{tone}", text))


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except (SparringError, OSError) as error:
        notice(str(error), "bad")
