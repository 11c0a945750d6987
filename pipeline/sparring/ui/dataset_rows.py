"""The training rows that came from a debate, and why others did not."""

from collections import defaultdict

from sparring.curate.images import images_of
from sparring.curate.trace import Cells, Trace
from sparring.records import Transcript
from sparring.report.notes import Note
from sparring.report.page.markup import Content, Html, tag
from sparring.ui.markup import badge, folded, picture

_TEXTS = ("messages", "prompt", "proposal", "completion", "reply", "chosen", "rejected")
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


def _kept(debate: Transcript, view: str, split: str, row: Cells) -> Html:
    is_own = row["debate_id"] == debate.debate_id
    facts = [row.get("kind"), f"turn {row['turn']}" if is_own else "as the rejected side", split]
    title = tag(
        "span",
        tag("b.view", view),
        " · ".join(filter(None, facts)),
        badge(_LABELS[row["label"]]) if "label" in row else None,
        tag("span.faint", row.get("label_source")),
    )
    images = map(picture, images_of(row))
    return folded(title, *images, *(part for name in _TEXTS if row.get(name) for part in _cell(name, row[name])))


def _cell(name: str, value: str | list[dict[str, str]]) -> list[Content]:
    texts = [(name, value)] if isinstance(value, str) else [(f"{name} · {m['role']}", m["content"]) for m in value]
    return [tag("div.cell", tag("div.label", title), tag("div.text", text)) for title, text in texts]


def _dropped(rows: list[Cells]) -> Html:
    views: dict[tuple[int, str, str], dict[str, None]] = defaultdict(dict)
    for row in rows:
        views[row["turn"], row["filter"], row["reason"]][row["view"]] = None
    lines = [(str(turn), ", ".join(names), name, reason) for (turn, name, reason), names in sorted(views.items())]
    heading = tag("tr", *(tag("th", name) for name in ("Turn", "Views", "Filter", "Reason")))
    return tag("table", heading, *(tag("tr", *(tag("td", cell) for cell in line)) for line in lines))
