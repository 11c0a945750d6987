"""Training rows as the student sees them: one alone, or those of a debate with the reasons why others were dropped."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sparring.curate.exclusions import ROW_KEY
from sparring.curate.images import images_of
from sparring.curate.trace import Cells, Trace
from sparring.curate.views import VIEWS
from sparring.records import Transcript
from sparring.report.notes import Note
from sparring.report.page.markup import Html, tag
from sparring.ui.markup import badge, folded, picture, text_of

_GIVEN = ("system", "tools", "messages", "prompt", "proposal")
_TARGETS = ("completion", "reply", "chosen", "rejected")
_PROVENANCE = ("seed_id", "columns", "debate_id", "turn", "model", "label_source", ROW_KEY, "images")
_MARKS = {"fooled_critic": "fooled a critic", "edited": "edited to fail"}
_FACTS = ("kind", "seat", "pairing", "source", "model")
_LABELS = {True: Note("good", "label true"), False: Note("bad", "label false")}


def rows_of(debate: Transcript, trace: Trace | None) -> Html:
    if trace is None:
        return tag("div.notice", "The run has no dataset yet. It builds one when it ends or is stopped.")
    kept, dropped = list(trace.kept(debate.debate_id)), list(trace.dropped(debate.debate_id))
    if not kept and not dropped:
        unfit = "No view found a row to draft in it, or it is not among the debates that the dataset was built from."
        return tag("div.notice", unfit if debate.turns else "It gave no rows, because no seat replied.")
    return tag(
        "div.rows",
        tag("div.label", f"In the dataset: {len(kept)}"),
        *(_kept(debate, *row) for row in kept),
        tag("div.label", f"Dropped: {len(dropped)}") if dropped else None,
        _dropped(dropped) if dropped else None,
    )


def row_of(view: str, split: str, row: Cells) -> Html:
    facts = [f"{name}: {row[name]}" for name in _FACTS if row.get(name)]
    marks = [*_labels(row), *(badge(Note("warn", mark)) for name, mark in _MARKS.items() if row.get(name))]
    heading = tag("div.badges", badge(Note("plain", split)), marks, tag("span.faint", " · ".join(facts)))
    return tag("div.rows", heading, _texts(view, row))


def _kept(debate: Transcript, view: str, split: str, row: Cells) -> Html:
    is_own = row["debate_id"] == debate.debate_id
    facts = [str(row.get("kind") or ""), f"turn {row['turn']}" if is_own else "as the rejected side", split]
    return folded(tag("span", tag("b.view", view), " · ".join(filter(None, facts)), _labels(row)), _texts(view, row))


def _labels(row: Cells) -> list[Html | None]:
    return [
        badge(_LABELS[row["label"]]) if isinstance(row.get("label"), bool) else None,
        tag("span.faint", row.get("label_source")),
    ]


def _texts(view: str, row: Cells) -> Iterator[Html]:
    """A reply that the student is taught to avoid is marked apart from one that it is taught to give."""
    yield from map(picture, images_of(row))
    if view not in VIEWS:  # the user's own, whose columns may be anything
        for name in (name for name in row if name not in _PROVENANCE):
            yield tag("div.cell", tag("div.label", name), text_of(_as_text(row[name])))
        return
    for name in (*_GIVEN, *_TARGETS):
        is_avoided = name == "rejected" or (row.get("label") is False and "source" not in row)
        style = "div.cell" if name in _GIVEN else "div.cell.target.bad" if is_avoided else "div.cell.target.good"
        for title, text in _parts(name, row.get(name)):
            yield tag(style, tag("div.label", title), text_of(text))


def _parts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield from [(name, value)] * bool(value)
        return
    for stored in value or ():
        message = json.loads(stored) if isinstance(stored, str) else stored  # as in `tools`, whose messages differ
        title = f"{name} · {message['role']}"
        for key in ("thinking", "content", "tool_calls"):
            if part := message.get(key):
                yield title if key == "content" else f"{title} · {key}", _as_text(part)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=repr)


def _dropped(rows: list[Cells]) -> Html:
    views: dict[tuple[int, str, str], dict[str, None]] = defaultdict(dict)
    for row in rows:
        views[row["turn"], row["filter"], row["reason"]][row["view"]] = None
    lines = [(str(turn), ", ".join(names), name, reason) for (turn, name, reason), names in sorted(views.items())]
    heading = tag("tr", *(tag("th", name) for name in ("Turn", "Views", "Filter", "Reason")))
    return tag("table", heading, *(tag("tr", *(tag("td", cell) for cell in line)) for line in lines))
