"""The Browse page: pick a run, filter its debates, read one, exclude it."""

import time
from pathlib import Path

import streamlit as st

from sparring.curate.exclusions import excluded_in, set_excluded, unheeded
from sparring.records import Transcript
from sparring.records.digest import digest
from sparring.records.wording import spaced, usd
from sparring.report.notes import Note
from sparring.report.page.markup import tag
from sparring.ui.backend.reader import Facet, Overview, Reader, Search
from sparring.ui.backend.viewer import Viewer
from sparring.ui.chat import badges_of, chat_of
from sparring.ui.dataset_rows import rows_of
from sparring.ui.markup import badge, notice, problems_shown, put, tiles

PAGE_SIZE = 8
_FACETS: dict[Facet, str] = {"outcome": "Outcome", "verdict": "Verdict", "model": "Model", "kind": "Constraint kind"}
_READ_BEFORE_A_PAGE_S, _READ_BETWEEN_PAGES_S = 0.15, 0.4
_LOOK_WHILE_BEHIND_S, _LOOK_EVERY_S = 0.45, 2.0
_PREVIEW_CHARACTERS = 200


def show(viewer: Viewer) -> None:
    runs = viewer.runs()
    if not runs:
        put(tag("h2", "No runs yet"))
        notice(f"There is none in {', '.join(viewer.settings.runs)}. Start one with `sparring run`, or open Try.")
        return
    name = st.sidebar.selectbox("Run", list(map(str, runs)), format_func=_name_of, key="run", persist_state="session")
    reader = viewer.reader(Path(name))
    reader.catch_up(_READ_BEFORE_A_PAGE_S)
    overview, excluded = reader.overview(), excluded_in(reader.run)
    with st.sidebar:
        search = _search(reader)
    _heading(reader, overview, excluded)
    found = reader.find(search)
    listing, reading = st.columns([1, 2.5], gap="medium")
    with listing:
        opened = _listing(reader, found, excluded, (name, search), is_whole=not overview.unread)
    if opened:
        with reading:
            _debate(reader, opened, opened.debate_id in excluded)
    st.fragment(_follow, run_every=_LOOK_WHILE_BEHIND_S if overview.unread else _LOOK_EVERY_S)(
        reader, overview, time.monotonic()
    )


def open_run(run: str) -> None:
    """From another page, and with no filter."""
    st.session_state.update({facet: [] for facet in _FACETS}, page="Browse", run=run, text="", reason=None)


def _name_of(run: str) -> str:
    return run.removeprefix("outputs/")


def _search(reader: Reader) -> Search:
    text = st.text_input("Text", key="text", placeholder="In a task, a turn or a finding", persist_state="session")
    facets = {
        facet: st.multiselect(label, reader.values(facet), key=facet, placeholder="Any", persist_state="session")
        for facet, label in _FACETS.items()
    }
    reason = st.selectbox(
        "Drop reason", reader.drop_reasons(), index=None, key="reason", placeholder="Any", persist_state="session"
    )
    return Search(facets, reason, text.strip())


def _heading(reader: Reader, overview: Overview, excluded: set[str]) -> None:
    rate = f"{overview.verified / overview.checked:.0%}" if overview.checked else "–"
    figures = {
        "debates": f"{overview.debates:,}",
        f"verified: {overview.verified:,} of {overview.checked:,} checked": rate,
        "with a false approval": f"{overview.false_approvals:,}",
        "cost": usd(overview.cost_usd),
        "excluded": f"{len(excluded):,}",
    }
    put(tag("h2", _name_of(str(reader.run))), tiles(figures))
    with st.container(gap="xsmall"):
        if overview.unread:
            notice(f"Still reading this run. Figures and filters leave out {overview.unread:,} debates so far.")
        if excluded and reader.trace() and (late := unheeded(reader.run / "dataset").get(reader.run.resolve())):
            notice(
                f"Excluded since the dataset was built: {len(late):,}. The next `sparring export` leaves them out, and "
                "so does the run's own command, given again.",
                "warn",
            )


def _listing(reader: Reader, found: list[str], excluded: set[str], asked: object, is_whole: bool) -> Transcript | None:
    """Returns the debate to read."""
    put(tag("div.label", f"Debates that match{'' if is_whole else ' so far'}: {len(found):,}"))
    pages, key = -(-len(found) // PAGE_SIZE), f"leaf-{digest(asked)}"  # another search starts at its first page
    with st.container():
        leaf = st.pagination(pages, key=key, max_visible_pages=5) if pages > 1 else 1
    cards = st.container(gap="xsmall")
    debates = list(filter(None, map(reader.debate, found[(leaf - 1) * PAGE_SIZE : leaf * PAGE_SIZE])))
    opened = next((debate for debate in debates if debate.debate_id == st.session_state.get("opened")), None)
    opened = opened or next(iter(debates), None)
    for place, debate in enumerate(debates):
        with cards.container(key=f"card-{place}"):
            marks = [*badges_of(debate), *[badge(Note("bad", "excluded"))] * (debate.debate_id in excluded)]
            prompt = tag("div.preview", debate.prompt[:_PREVIEW_CHARACTERS])
            put(tag("div.card.opened" if debate is opened else "div.card", prompt, tag("div.badges", *marks)))
            st.button(f"Read debate {place + 1}", key=f"open-{place}", on_click=_open, args=(debate.debate_id,))
    return opened


def _open(debate_id: str) -> None:
    st.session_state.opened = debate_id


def _debate(reader: Reader, debate: Transcript, is_excluded: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        facts = f"{spaced(debate.protocol)} · {len(debate.turns)} turns · {usd(debate.cost_usd)} · {debate.debate_id}"
        put(tag("div.badges", *badges_of(debate), tag("span.faint", facts)))
        # The key holds the debate and its state, so that a late or double click cannot land on another choice.
        st.button(
            "Undo exclusion" if is_excluded else "Exclude",
            key=f"{'undo' if is_excluded else 'exclude'}-{debate.debate_id}",
            icon=":material/undo:" if is_excluded else ":material/block:",
            on_click=_exclude,
            args=(reader.run, debate.debate_id, not is_excluded),
        )
    chat, rows = st.tabs(["Debate", "Training rows"], key="tab", on_change="rerun")
    with chat:
        put(tag("div.excluded" if is_excluded else "div", chat_of(debate)))
    if rows.open:
        with rows:
            put(rows_of(debate, reader.trace()))


def _exclude(run: Path, debate_id: str, excluded: bool) -> None:
    with problems_shown():
        set_excluded(run, debate_id, excluded=excluded)


def _follow(reader: Reader, shown: Overview, shown_at: float) -> None:
    """Reads on between clicks, and draws the page again when a large run is read or one in progress has grown."""
    if time.monotonic() - shown_at < _LOOK_WHILE_BEHIND_S / 2:  # the page itself is being drawn
        return
    with problems_shown():
        reader.catch_up(_READ_BETWEEN_PAGES_S)
        now = reader.overview()
        if now != shown and (not now.unread or time.monotonic() - shown_at > _LOOK_EVERY_S):
            st.rerun()
