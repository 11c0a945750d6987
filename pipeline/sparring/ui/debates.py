"""Browse, by debate: filter a run's debates, read one, exclude it."""

import time
from pathlib import Path

import streamlit as st

from sparring.curate.exclusions import debate_of, set_excluded
from sparring.records import Transcript
from sparring.records.wording import counted, spaced, usd
from sparring.report.notes import Note
from sparring.report.page.markup import tag
from sparring.ui import address
from sparring.ui.backend.index import Facet
from sparring.ui.backend.reader import Reader, Search
from sparring.ui.chat import badges_of, chat_of
from sparring.ui.dataset_rows import rows_of
from sparring.ui.markup import badge, notice, problems_shown, put

PAGE_SIZE = 8
_FACETS: dict[Facet, str] = {
    "outcome": "Outcome",
    "verdict": "Verdict",
    "event": "Has all of",
    "model": "Model",
    "kind": "Constraint kind",
}
_PLACE = ("p", "debate")  # another search starts at its first page
_TABS = ("Debate", "Training rows")
_PREVIEW_CHARACTERS = 200
_INTO_VIEW = """<script>(() => {  // %d
  const reading = document.querySelector(".st-key-reading"), top = reading.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) reading.scrollIntoView();
})()</script>"""


def show(reader: Reader, excluded: set[str], *, is_whole: bool) -> None:
    with st.sidebar:
        search = _search(reader)
    found = reader.find(search)
    listing, reading = st.columns([1, 2.5], gap="medium")
    with listing:
        opened = _listing(reader, found, excluded, is_whole)
    with reading, st.container(key="reading"):
        if opened:
            _debate(reader, opened, excluded)
        elif address.one("debate"):
            notice(f"This run holds no debate {address.one('debate')}.", "warn")
        if st.session_state.pop("wants_scroll", "debate" in st.query_params and "scrolled" not in st.session_state):
            st.html(_INTO_VIEW % time.monotonic_ns(), unsafe_allow_javascript=True)  # a new text runs again
        st.session_state.scrolled = True


def open_debate(debate_id: str, **more: address.Value) -> None:
    address.go(debate=debate_id, **more)
    st.session_state.wants_scroll = True


def _search(reader: Reader) -> Search:
    def options(known: list[str], asked: list[str]) -> list[str]:
        """A link may name a value that no debate read so far has."""
        return list(dict.fromkeys([*known, *asked]))

    text, reason = address.one("text"), address.one("reason")
    st.text_input("Text", placeholder="In a task, a turn or a finding", **address.bound("text", text, *_PLACE))
    facets = {facet: address.many(facet) for facet in _FACETS}
    for facet, asked in facets.items():
        values = options(reader.values(facet), asked)
        st.multiselect(_FACETS[facet], values, placeholder="Any", **address.bound(facet, asked, *_PLACE))
    reasons = options(["", *reader.drop_reasons()], [reason])
    st.selectbox(
        "Drop reason", reasons, format_func=lambda name: name or "Any", **address.bound("reason", reason, *_PLACE)
    )
    return Search(facets, reason, text.strip())


def _listing(reader: Reader, found: list[str], excluded: set[str], is_whole: bool) -> Transcript | None:
    """Returns the debate to read. The one that the address names stays open, also once it no longer matches."""
    put(tag("div.label", f"Debates that match{'' if is_whole else ' so far'}: {len(found):,}"))
    pages, asked = -(-len(found) // PAGE_SIZE), address.one("debate")
    page = address.number("p", pages) or (found.index(asked) // PAGE_SIZE + 1 if asked in found else 1)
    with st.container():
        if pages > 1:
            st.pagination(pages, max_visible_pages=5, **address.bound("p", page, "debate"))
    cards = st.container(gap="xsmall")
    debates = list(filter(None, map(reader.debate, found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])))
    opened = reader.debate(asked) if asked else next(iter(debates), None)
    for place, debate in enumerate(debates):
        with cards.container(key=f"card-{place}"):
            marks = [*badges_of(debate), *[badge(Note("bad", "excluded"))] * (debate.debate_id in excluded)]
            prompt = tag("div.preview", debate.prompt[:_PREVIEW_CHARACTERS])
            is_open = opened and opened.debate_id == debate.debate_id
            put(tag("div.card.opened" if is_open else "div.card", prompt, tag("div.badges", *marks)))
            st.button(f"Read debate {place + 1}", key=f"open-{place}", on_click=open_debate, args=(debate.debate_id,))
    return opened


def _debate(reader: Reader, debate: Transcript, excluded: set[str]) -> None:
    run, debate_id = reader.run, debate.debate_id
    is_excluded = debate_id in excluded
    its_rows = sorted(each for each in excluded - {debate_id} if debate_of(each) == debate_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        facts = f"{spaced(debate.protocol)} · {len(debate.turns)} turns · {usd(debate.cost_usd)} · {debate_id}"
        put(tag("div.badges", *badges_of(debate), tag("span.faint", facts)))
        # Two buttons that keep their places, so that a double click does one thing once.
        for label, name, excludes in (("Exclude", "exclude", True), ("Undo exclusion", "undo", False)):
            arguments = (run, debate_id, [debate_id], excludes)
            st.button(label, key=f"{name}-{debate_id}", disabled=is_excluded == excludes, on_click=_set, args=arguments)
    with st.container():
        if its_rows:
            label = f"Restore its {counted(len(its_rows), 'excluded row')}"
            st.button(label, key=f"restore-{debate_id}", on_click=_set, args=(run, debate_id, its_rows, False))
    chat, rows = st.tabs(_TABS, **address.bound("tab", address.one("tab") if address.one("tab") in _TABS else _TABS[0]))
    with chat:
        put(tag("div.excluded" if is_excluded else "div", chat_of(debate)))
    if rows.open:
        with rows:
            put(rows_of(debate, reader.trace()))


def _set(run: Path, debate_id: str, ids: list[str], excluded: bool) -> None:
    address.go(debate=debate_id)
    with problems_shown():
        set_excluded(run, *ids, excluded=excluded)
