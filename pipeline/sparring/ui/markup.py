"""HTML in which every plain string is text. Only `tag` and `picture` make markup."""

import base64
import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import streamlit as st

from sparring.records import Image, SparringError
from sparring.records.wording import visible
from sparring.report.notes import Note, Tone

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Html(NamedTuple):
    source: str


Part = Html | str | None


def tag(name: str, *parts: Part) -> Html:
    """`name` is a literal such as "div.turn.bad": an element and its classes."""
    element, *classes = name.split(".")
    inside = "".join(part.source if isinstance(part, Html) else _escaped(part) for part in parts if part)
    return Html(f'<{element} class="{" ".join(classes)}">{inside}</{element}>')


def picture(image: Image) -> Html:
    if image.media_type not in _PICTURES:
        return tag("span.faint", f"An image of type {image.media_type}")
    source = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
    return Html(f'<img alt="An image that came with the seed" src="{source}">')


def folded(title: Part, *parts: Part) -> Html:
    return tag("details", tag("summary", title), *parts)


def badge(note: Note) -> Html:
    return tag(f"span.badge.{note.tone}", note.label)


def tiles(figures: dict[str, str]) -> Html:
    return tag("div.tiles", *(tag("div.tile", tag("b", value), tag("span", name)) for name, value in figures.items()))


def put(*parts: Part) -> None:
    st.html(tag("div.sparring", *parts).source)


def notice(text: str, tone: Tone = "plain") -> None:
    put(tag(f"div.notice.{tone}", text))


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except (SparringError, OSError) as error:
        notice(str(error), "bad")


def _escaped(text: str) -> str:
    # Streamlit dedents what it is given, which would change the text's own lines.
    return html.escape(visible(text.replace("\r\n", "\n"))).replace("\n", "&#10;")
