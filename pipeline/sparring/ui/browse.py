"""The Browse page: pick a run, see how it stands, and read its debates or its rows."""

import time
from pathlib import Path

import streamlit as st

from sparring.records.wording import usd
from sparring.report.notes import Note, Tone
from sparring.report.page.markup import tag
from sparring.ui import address, debates, review
from sparring.ui.backend.names import names_of
from sparring.ui.backend.reader import Overview, Reader
from sparring.ui.backend.rebuild import rebuild
from sparring.ui.backend.viewer import Viewer
from sparring.ui.markup import badge, notice, problems_shown, put, tiles

_READ_BEFORE_A_PAGE_S, _READ_BETWEEN_PAGES_S = 0.15, 0.4
_LOOK_WHILE_BEHIND_S, _LOOK_EVERY_S = 0.45, 2.0
_MODES = {"debates": "Debates", "rows": "Rows"}
_GOES_ON = "Its command goes on from the stored replies."
_STATES: dict[str, tuple[Tone, str]] = {
    "live": ("good", "A sparring is at work in it, and this page follows."),
    "done": ("plain", ""),
    "stopped": ("warn", _GOES_ON),
    "killed": ("bad", _GOES_ON),
}


def show(viewer: Viewer) -> None:
    names = names_of(viewer.runs())
    if not names:
        put(tag("h2", "No runs yet"))
        notice(f"There is none in {', '.join(viewer.settings.runs)}. Start one with `sparring run`, or open Try.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        reader = viewer.reader(_run(names))
        mode = address.one("show") if address.one("show") in _MODES else "debates"
        st.segmented_control(
            "Show",
            list(_MODES),
            format_func=_MODES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **address.bound("show", mode),
        )
    reader.catch_up(_READ_BEFORE_A_PAGE_S)
    overview, excluded = reader.overview(), reader.excluded()
    _heading(reader, overview, excluded)
    with st.container():
        _dataset(reader, overview)
    with st.container():
        if mode == "rows":
            review.show(reader, excluded)
        else:
            debates.show(reader, excluded, is_whole=not overview.unread)
    st.fragment(_follow, run_every=_LOOK_WHILE_BEHIND_S if overview.unread else _LOOK_EVERY_S)(
        reader, overview, time.monotonic()
    )


def open_run(run: str) -> None:
    """From another page, and with no filter."""
    st.session_state.page = "Browse"
    address.start_at(run=run)


def _run(names: dict[str, str]) -> Path:
    """Only a listed run can be opened, whatever the address says."""
    asked = address.one("run")
    by_place = {Path(run).absolute(): run for run in names}
    run = by_place.get(Path(asked).absolute()) if asked else None
    if run is None:
        run = next(iter(names))
        address.go(run=run)
        if asked:
            st.session_state.news = ("warn", f"There is no run {asked} here, so the latest one is shown.")
    address.bound("run", run)
    st.selectbox(
        "Run",
        list(names),
        format_func=names.__getitem__,
        key="run",
        on_change=lambda: address.start_at(run=st.session_state.run, show=address.one("show")),
        label_visibility="collapsed",
    )
    return Path(run)


def _heading(reader: Reader, overview: Overview, excluded: set[str]) -> None:
    rate = f"{overview.verified / overview.checked:.0%}" if overview.checked else "–"
    rows = sum("/" in each for each in excluded)
    figures = {
        "debates": f"{overview.debates:,}",
        f"verified: {overview.verified:,} of {overview.checked:,} checked": rate,
        "with a false approval": f"{overview.false_approvals:,}",
        "cost": usd(overview.cost_usd),
        f"excluded, and {rows:,} single {'row' if rows == 1 else 'rows'}"
        if rows
        else "excluded": f"{len(excluded) - rows:,}",
    }
    tone, then = _STATES[overview.state.name]
    standing = " ".join(filter(None, [overview.state.why, then])) or str(reader.run)
    put(tag("div.badges.standing", badge(Note(tone, overview.state.name)), tag("span.faint", standing)), tiles(figures))


def _dataset(reader: Reader, overview: Overview) -> None:
    """It is one line in every case, so that what follows does not move under a second click."""
    changes, is_live = reader.dataset_changes(), overview.state.name == "live"
    if is_live:
        changes.append("The run builds its dataset when it ends.")
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(" ".join(changes) or "The dataset is up to date.", "warn" if changes and not is_live else "plain")
        is_asked = st.button("Rebuild this run's dataset", key="rebuild", disabled=is_live or not changes)
    if news := st.session_state.pop("news", None):
        notice(news[1], news[0])
    if overview.unread:
        notice(f"Still reading this run. Figures and filters leave out {overview.unread:,} debates so far.")
    if is_asked:
        with problems_shown():
            with st.spinner("Rebuilding. No model is called."):
                st.session_state.news = ("good", "\n".join(rebuild(reader.run)))
            st.rerun()


def _follow(reader: Reader, shown: Overview, shown_at: float) -> None:
    """Reads on between clicks, and draws the page again when a large run is read or the run has changed."""
    if time.monotonic() - shown_at < _LOOK_WHILE_BEHIND_S / 2:  # the page itself is being drawn
        return
    with problems_shown():
        reader.catch_up(_READ_BETWEEN_PAGES_S)
        now = reader.overview()
        if now != shown and (not now.unread or time.monotonic() - shown_at > _LOOK_EVERY_S):
            st.rerun()
