from typing import TYPE_CHECKING

from sparring.api.report import Report, ReportSettings, report
from sparring.cli.terminal import plain, say, stdout, warn

if TYPE_CHECKING:
    from sparring.report.tables import Cell, Name, Table

_TONES = {"wins": "bold green", "loses": "bold red"}
_NAME_WIDTH, _CELL_WIDTH = 20, 19


def main(settings: ReportSettings) -> int:
    show_report(report(settings, warn), everything=True)
    return 0


def show_report(result: Report, *, everything: bool = False) -> None:
    """The runs side by side and what follows from them; with `everything`, the page's other tables too."""
    from sparring.report import tables
    from sparring.report.cautions import cautions
    from sparring.report.findings import findings, undone

    details = tables.critics, tables.turns, tables.tries, tables.kinds, tables.marks, tables.funnel
    endings = tables.outcomes, tables.problems, tables.errors
    for make in (
        *((*details, *endings, tables.frontier) if everything else ()),
        tables.overview,
        tables.gains,
        tables.matches,
    ):
        _show_table(make(result.contents))
    say("Ranges are 95% intervals over seeds.", style="dim")
    for caution in cautions(result.contents):
        say(caution, style="yellow")
    for finding in findings(result.contents):
        say(f"\n{finding.claim}", style=_TONES.get(finding.tone, "bold"))
        say(finding.evidence)
    if gaps := undone(result.contents):
        say("\n" + "\n  ".join(gaps), style="red")
    say(f"\nReport: {result.page}", style="bold")


def _show_table(table: "Table") -> None:
    """A table too wide for the terminal is shown a few columns at a time."""
    from rich import box
    from rich.table import Table as Grid

    if not table.rows:
        return
    say(f"\n{table.title}", style="bold")
    at_once = max(1, (stdout.width - _NAME_WIDTH) // _CELL_WIDTH)
    for start in range(0, len(table.heads), at_once):
        shown = slice(start, start + at_once)
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for head in ("", *map(_name, table.heads[shown])):
            grid.add_column(plain(head), overflow="fold")
        for name, cells in table.rows:
            grid.add_row(plain(_name(name)), *(plain(_cell(cell)) for cell in cells[shown]))
        stdout.print(grid, soft_wrap=False)
        say()


def _name(name: "Name") -> str:
    return "\n".join(filter(None, [f"{' vs '.join(name.runs)}{': ' if name.runs else ''}{name.text}", name.detail]))


def _cell(cell: "Cell | None") -> str:
    from sparring.report.formatting import basis_of, in_full

    return "\n".join(filter(None, [in_full(cell.figure), basis_of(cell.figure), *cell.notes])) if cell else "–"
