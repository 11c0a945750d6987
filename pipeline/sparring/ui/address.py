"""Browse keeps its place in the tab's address and nowhere else, so a reload or a link comes back to it."""

from collections.abc import Callable
from typing import Any, TypedDict

import streamlit as st

from sparring.ui.fields import field

Value = str | int | list[str] | None
_NOT_A_PLACE = ("token", "page")


class Binding(TypedDict):
    """The keywords that make a widget show a part of the address, and change it."""

    key: str
    on_change: Callable[[], None]


def one(name: str) -> str:
    return st.query_params.get(name, "")


def many(name: str) -> list[str]:
    return st.query_params.get_all(name)


def number(name: str, most: int) -> int | None:
    """From 1 to `most`."""
    text = one(name)
    return max(1, min(int(text), most)) if text.isdecimal() and len(text) < 12 else None


def go(**parts: Value) -> None:
    for name, value in parts.items():
        if not value:
            st.query_params.pop(name, None)
        elif many(name) != (values := value if isinstance(value, list) else [str(value)]):
            st.query_params[name] = values


def start_at(**parts: Value) -> None:
    go(**dict.fromkeys(name for name in st.query_params if name not in _NOT_A_PLACE) | parts)


def bound(name: str, value: Any, *resets: str) -> Binding:
    """`value` is what the address says. A change takes `resets` out of it."""
    if st.session_state[field(name, value)] != value:
        st.session_state[name] = value
    return {"key": name, "on_change": lambda: go(**dict.fromkeys(resets), **{name: st.session_state[name]})}
