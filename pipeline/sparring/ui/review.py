"""Browse, by row: read a view's rows one after another, and keep or exclude each from the keyboard."""

from pathlib import Path

import streamlit as st

from sparring.curate.exclusions import row_id, set_excluded
from sparring.report.notes import Note
from sparring.report.page.markup import tag
from sparring.ui import address
from sparring.ui.backend.reader import Reader
from sparring.ui.dataset_rows import row_of
from sparring.ui.debates import open_debate
from sparring.ui.markup import badge, notice, problems_shown, put

_USUAL_VIEW = "sft"


def show(reader: Reader, excluded: set[str]) -> None:
    trace = reader.trace()
    if trace is None or not trace.summary.rows:
        notice(" ".join(["There are no rows to read.", *(trace.summary.warnings if trace else ())]))
        return
    views = list(trace.summary.rows)
    view = next(name for name in (address.one("view"), _USUAL_VIEW, *views) if name in views)
    size = trace.size(view)
    place = address.number("row", size) or 1
    sizes, chosen = {name: f"{name} ({trace.size(name):,})" for name in views}, address.bound("view", view, "row")
    # These are buttons, because shortcuts are off while a radio or a box has the focus.
    st.pills("View", views, format_func=sizes.__getitem__, required=True, label_visibility="collapsed", **chosen)
    st.sidebar.number_input("Go to row", min_value=1, max_value=size, **address.bound("row", place))
    split, row = trace.row(view, place - 1)
    own_id = row_id(view, row.get)
    with_its_debate = not excluded.isdisjoint({row.get("debate_id"), row.get("rejected_debate_id")})
    is_excluded = with_its_debate or own_id in excluded
    _buttons(reader.run, own_id, place, size, row.get("debate_id"))
    standing = "excluded with its debate" if with_its_debate else "excluded" if is_excluded else "kept"
    title = tag("b", f"{view}, row {place:,} of {size:,}"), badge(Note("bad" if is_excluded else "good", standing))
    put(tag("div.badges", title))
    put(tag("div.excluded" if is_excluded else "div", row_of(view, split, row)))


def _buttons(run: Path, own_id: str, place: int, size: int, debate_id: str | None) -> None:
    def act(excluded: bool | None, step: int) -> None:
        with problems_shown():
            if excluded is not None:
                set_excluded(run, own_id, excluded=excluded)
            address.go(row=max(1, min(place + step, size)))

    with st.container(horizontal=True):
        # A key holds the row, so that a press which comes before the next row is drawn cannot judge that one unseen.
        for label, shortcut, excluded, step in (
            ("Previous", "P", None, -1),
            ("Keep", "K", False, 1),
            ("Exclude", "X", True, 1),
            ("Next", "N", None, 1),
        ):
            is_past_an_end = excluded is None and not 1 <= place + step <= size
            key = f"{label.lower()}-{place}-{own_id}"
            st.button(label, key=key, shortcut=shortcut, disabled=is_past_an_end, on_click=act, args=(excluded, step))
        if debate_id:
            st.button(
                "Open its debate", key="its-debate", on_click=open_debate, args=(debate_id,), kwargs={"show": None}
            )
