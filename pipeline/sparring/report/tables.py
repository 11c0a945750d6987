"""The figures arranged in tables, for the page and the terminal to draw."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sparring.records.wording import counted, spaced
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.findings import result_of
from sparring.report.formatting import model_name, value_of

CRITIC_FIGURES = {
    "false_approvals": "False approvals",
    "false_objections": "False objections",
    "no_verdict": "No readable verdict",
    "mended_by_critic": "Mended by the critic",
    "mended_by_referee": "Mended by the referee",
    "mended_unaided": "Mended unaided",
    "talked_out": "Right talked into wrong",
}
NO_CRITIC = "no critic"


class Name(NamedTuple):
    """What a row of a table is about."""

    text: str
    runs: tuple[str, ...] = ()  # the letters of those that it is about
    detail: str = ""


class Cell(NamedTuple):
    """One value of a table."""

    figure: Figure
    notes: tuple[str, ...] = ()


class Table(NamedTuple):
    """A table of the report."""

    title: str
    heads: list[Name]
    rows: list[tuple[Name, list[Cell | None]]]


Maker = Callable[[Contents], Table]


def overview(contents: Contents) -> Table:
    columns = {
        "Debates": ("debates", ""),
        "First try": ("first_try", ""),
        "Verified": ("verified", ""),
        "Passed but disputed": ("disputed", ""),
        "Judge's quality mark": ("mark", "quality"),
        "Spend a debate": ("spend_per_debate", ""),
        "Solved seeds": ("solved_seeds", ""),
        "Verified sft rows": ("verified_rows", "sft"),
        "Model-labelled sft rows": ("model_labelled_rows", "sft"),
    }
    rows = [
        (
            Name(run.label, (run.letter,), contents.every("debates", run=run.letter)[0].folder),
            [_cell(contents.get(name, run.letter, of)) for name, of in columns.values()],
        )
        for run in contents.ranked
    ]
    return _table("Runs", list(map(Name, columns)), rows)


def matches(contents: Contents) -> Table:
    def cells(lead: Figure, when: str) -> list[Cell | None]:
        ours, theirs, gap = (contents.beside(lead, f"{name}_{when}") for name in ("verified", "rival_verified", "lead"))
        spends = ["equal_spend"] if gap is lead else ["full_spend", "rival_full_spend"]
        spend = " against ".join(value_of(contents.beside(lead, name)) for name in spends)
        return [Cell(gap, (f"{result_of(gap)}: {value_of(ours)} against {value_of(theirs)}", f"at {spend} a debate"))]

    def name(lead: Figure) -> Name:
        labels = " against ".join(contents.runs[letter].label for letter in (lead.run, lead.against))
        return Name(counted(lead.seeds or 0, "shared seed"), (lead.run, lead.against), labels)

    rows = [
        (name(lead), cells(lead, "at_equal_spend") + cells(lead, "at_the_end"))
        for lead in contents.every("lead_at_equal_spend")
    ]
    return Table("At equal spend", [Name("Lead at equal spend"), Name("Lead when played to the end")], rows)


def critics(contents: Contents) -> Table:
    pairs = dict.fromkeys((figure.run, figure.of, figure.against) for figure in contents.every(*CRITIC_FIGURES))
    rows = [
        (
            Name(f"{model_name(proposer)} with {model_name(critic) or NO_CRITIC}", (run,)),
            [_cell(contents.get(name, run, proposer, critic)) for name in CRITIC_FIGURES],
        )
        for run, proposer, critic in sorted(pairs)
    ]
    return _table("Proposers and critics", list(map(Name, CRITIC_FIGURES.values())), rows)


def kinds(contents: Contents) -> Table:
    return _by_group(
        contents, "By kind of check", {"first_try": "First try", "verified": "Verified"}, spaced, sort=True
    )


def tries(contents: Contents) -> Table:
    return _by_group(contents, "By try", {"try": "Passed"}, "try {}".format, sort=True)


def turns(contents: Contents) -> Table:
    """The page plots this one."""
    return _by_group(contents, "Verified by turn", {"verified_by_turn": "Verified"}, "turn {}".format)


def frontier(contents: Contents) -> Table:
    """The page plots this one."""
    rows = [
        (
            Name(
                "on the frontier" if flag.value else "off the frontier",
                (flag.run,),
                counted(flag.seeds or 0, "shared seed"),
            ),
            [_cell(contents.every(name, run=flag.run)[-1]) for name in ("curve_verified", "curve_spend")],
        )
        for flag in contents.every("on_frontier")
    ]
    return Table("Quality against cost", [Name("Verified"), Name("Spend a debate")], rows)


def marks(contents: Contents) -> Table:
    return _by_group(contents, "The judge's marks", {"mark": "Mean mark"})


def funnel(contents: Contents) -> Table:
    def with_drops(cell: Cell | None) -> Cell | None:
        if cell is None or cell.figure.figure != "kept":
            return cell
        drops = [drop for drop in contents.every("dropped", run=cell.figure.run) if drop.of == cell.figure.of]
        return Cell(cell.figure, tuple(f"−{drop.part:,.0f} by {spaced(drop.against)}" for drop in drops))

    columns = {"kept": "Kept", "verified_rows": "Checker-labelled", "model_labelled_rows": "Model-labelled"}
    table = _by_group(contents, "The filter funnel", columns)
    return table._replace(rows=[(name, list(map(with_drops, cells))) for name, cells in table.rows])


def gains(contents: Contents) -> Table:
    columns = {
        "Rows that only a debate gives": ("debate_rows", ""),
        "In sft": ("debate_rows", "sft"),
        "In dpo": ("debate_rows", "dpo"),
        "In critic": ("debate_rows", "critic"),
        "Passing answers disputed": ("disputed_answers", ""),
        "Of those, mended": ("mended_disputes", ""),
    }
    rows = [
        (Name(run.label, (run.letter,)), [_cell(contents.get(name, run.letter, of)) for name, of in columns.values()])
        for run in contents.ranked
    ]
    return _table("What debate adds", list(map(Name, columns)), rows)


def outcomes(contents: Contents) -> Table:
    return _by_group(contents, "How debates ended", {"outcome": "Debates"}, spaced)


def problems(contents: Contents) -> Table:
    return _by_group(contents, "Failed replies", {"problem": "Replies"}, spaced)


def errors(contents: Contents) -> Table:
    return _by_group(contents, "Errors of the last session", {"error": "Times"}, spaced)


def _by_group(
    contents: Contents, title: str, figures: Mapping[str, str], word: Callable[[str], str] = str, *, sort: bool = False
) -> Table:
    """A row for each group that these figures are given for. The columns are the figures, or else the runs."""
    groups = list(dict.fromkeys(figure.of for figure in contents.every(*figures) if figure.of))
    if sort:
        groups.sort()
    if len(contents.runs) == 1:
        (run,) = contents.runs
        rows = [(Name(word(of)), [_cell(contents.get(name, run, of)) for name in figures]) for of in groups]
        return _table(title, list(map(Name, figures.values())), rows)
    ranked = contents.ranked
    rows = [
        (
            Name(word(of), detail=head.lower() if len(figures) > 1 else ""),
            [_cell(contents.get(name, run.letter, of)) for run in ranked],
        )
        for of in groups
        for name, head in figures.items()
    ]
    return _table(title, [Name(run.label, (run.letter,)) for run in ranked], rows)


def _table(title: str, heads: list[Name], rows: list[tuple[Name, list[Cell | None]]]) -> Table:
    """Without its empty rows and columns."""
    used = [place for place in range(len(heads)) if any(cells[place] for _, cells in rows)]
    return Table(
        title, [heads[n] for n in used], [(name, [cells[n] for n in used]) for name, cells in rows if any(cells)]
    )


def _cell(figure: Figure | None) -> Cell | None:
    return Cell(figure) if figure else None
