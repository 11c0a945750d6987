"""Tables and single figures as HTML."""

from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.findings import result_of
from sparring.report.formatting import basis_of, interval_of, model_name, number, suffix_of
from sparring.report.page.markup import Content, Html, badge, colour_of, tag
from sparring.report.page.plots import bar
from sparring.report.tables import CRITIC_FIGURES, NO_CRITIC, Cell, Name, Table

_FEW_COLUMNS = 3


def table_of(table: Table, style: str = "") -> Html | None:
    if not table.rows:
        return None
    figures = [cell.figure for _, cells in table.rows for cell in cells if cell]
    reach = max(abs(end or 0) for figure in figures for end in (figure.low, figure.high, figure.value, 0.01))
    head = tag("tr", tag("td"), [tag("th", _name(name), scope="col") for name in table.heads])
    body = [
        tag(
            "tr",
            tag("th", _name(name), scope="row"),
            [tag("td", _cell(cell, reach), data_head=of.text) for of, cell in zip(table.heads, cells, strict=True)],
        )
        for name, cells in table.rows
    ]
    kind = style or ("few" if len(table.heads) <= _FEW_COLUMNS else "many")
    rows = tag("thead", head), tag("tbody", body)
    return tag("div.card.scroll", tag(f"table.{kind}", rows, style=f"--columns:{len(table.heads)}"))


def tiles_of(table: Table) -> Html:
    """A table of one row, in large type."""
    ((_, cells),) = table.rows
    tiles = zip(table.heads, cells, strict=True)
    return tag("div.tiles", [tag("div.card", tag("h3", head.text), _cell(cell)) for head, cell in tiles])


def matrix_of(contents: Contents) -> Html | None:
    """A row for each proposer, and a column for each critic. Those of the best run come first."""
    figures = [figure for run in contents.ranked for figure in contents.every(*CRITIC_FIGURES, run=run.letter)]
    proposers = dict.fromkeys(figure.of for figure in figures)
    critics = sorted(dict.fromkeys(figure.against for figure in figures), key=lambda critic: not critic)
    cells = [
        _pair(contents, proposer, critic, [each for each in figures if (each.of, each.against) == (proposer, critic)])
        for proposer in proposers
        for critic in critics
    ]
    return tag("div.scroll", tag("div.matrix", cells, style=f"--columns:{len(critics)}")) if figures else None


def _pair(contents: Contents, proposer: str, critic: str, figures: list[Figure]) -> Html:
    seats = [
        tag("div", tag("small", seat), tag("b", model_name(model) or NO_CRITIC, title=model))
        for seat, model in (("Proposer", proposer), ("Critic", critic))
    ]
    lines: list[Content] = []
    for run in contents.ranked:
        if own := [figure for figure in figures if figure.run == run.letter]:
            lines.append(tag("p.run", _name(Name(run.label, (run.letter,)))) if len(contents.runs) > 1 else None)
            lines += [tag("div.line", tag("span", CRITIC_FIGURES[each.figure]), _cell(Cell(each))) for each in own]
    return tag("div.card" if figures else "div.card.vacant", tag("div.seats", seats), lines or tag("p", "Not played"))


def _name(name: Name) -> Content:
    badges: list[Content] = [badge(letter) for letter in name.runs]
    line = tag("span.name", badges[:1], [(tag("small", "vs"), other) for other in badges[1:]], tag("span", name.text))
    return line, name.detail and tag("small.detail", name.detail)


def _cell(cell: Cell | None, reach: float = 1) -> Html:
    if cell is None:
        return tag("span.none", "–", title="None, or nothing to count")
    figure = cell.figure
    colour = result_of(figure) if figure.unit == "difference" else colour_of(figure.run)
    return tag(
        f"div.figure.{colour}",
        tag("span.value", tag("b", number(figure.value, figure.unit)), tag("small", suffix_of(figure))),
        tag("small.interval", interval_of(figure)),
        bar(figure, reach),
        tag("small.basis", basis_of(figure)),
        tag("small.note", [tag("span", note) for note in cell.notes]) if cell.notes else None,
    )
