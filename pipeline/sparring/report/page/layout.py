"""The page from top to bottom. A section with nothing to show is left out."""

from collections.abc import Iterator
from importlib.resources import files

from sparring.records.wording import counted
from sparring.report import tables
from sparring.report.cautions import cautions
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.files import FIGURES_FILE, SIGNATURE
from sparring.report.findings import findings, undone
from sparring.report.formatting import value_of
from sparring.report.page.debates import debates_of
from sparring.report.page.html_tables import matrix_of, table_of, tiles_of
from sparring.report.page.markup import Content, Html, tag
from sparring.report.page.plots import Line, chart

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_ABOUT: dict[tables.Maker, str] = {
    tables.overview: "Ranges are 95% intervals over seeds. Spend counts every seat.",
    tables.matches: "The share verified, less the rival's, on the seeds that both played. The dearer of the two is cut "
    "short until it spends what the cheaper did. Ranges widen with the number of rows. "
    "One that holds 0 is within noise.",
    tables.critics: "False approvals are out of the verdicts on wrong answers, and false objections out of those on "
    "right ones. Mends are out of the returns to a wrong answer, and a referee's mend followed the checker's findings. "
    "Right talked into wrong is out of the right answers that were challenged.",
    tables.kinds: "Whether the whole answer passed, among the seeds with a check of each kind.",
    tables.tries: "Whether a proposal passed, in the debates where none before it had.",
    tables.marks: "From 0 to 1. These are model-labelled, and verify nothing.",
    tables.funnel: "The rows drafted for each view, what each filter dropped, and the rows kept for the spend.",
    tables.gains: "Rows that hold a review or a reply to feedback, which fresh samples never give, and passing answers "
    "that the critic disputed where no check reaches. Mended means that it then approved a changed solution. Disputes "
    "are the critic's opinion, and nothing verifies them.",
    tables.outcomes: "Only the checker says whether an answer is right.",
    tables.problems: "Out of all replies, by cause.",
    tables.errors: "Retries included.",
}


def page_of(contents: Contents) -> str:
    runs = list(contents.runs.values())
    title = runs[0].label if len(runs) == 1 else f"{len(runs)} runs compared"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="generator", content=SIGNATURE),
        tag("title", f"sparring: {title}"),
        tag("style", Html(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))),
    )
    debates, replies = (sum(getattr(run.counts.statistics, name) for run in runs) for name in ("debates", "calls"))
    size = f"{counted(debates, 'debate')}, {replies:,} {'reply' if replies == 1 else 'replies'}"
    top = tag("header.top", tag("p.brand", "sparring report"), tag("h1", title), tag("p", size))
    foot = tag("footer", f"Every figure is also in {FIGURES_FILE}, beside this file.")
    return "<!doctype html>\n" + tag("html", head, tag("body", tag("main", top, _sections(contents), foot)), lang="en")


def _sections(contents: Contents) -> Iterator[Content]:
    def section(make: tables.Maker, style: str = "") -> Html | None:
        table = make(contents)
        return _section(table.title, _ABOUT[make], table_of(table, style))

    answer, *others = (
        tag(f"div.card.{each.tone}", tag("b", each.claim), tag("p", each.evidence)) for each in findings(contents)
    )
    gaps = undone(contents)
    missing = tag("div.card.loses", tag("b", gaps[0]), [tag("p", line) for line in gaps[1:]]) if gaps else None
    yield tag("div.findings", answer, missing, others)
    if alone := len(contents.runs) == 1:
        yield tiles_of(tables.overview(contents)), tag("p.about", _ABOUT[tables.overview])
    else:
        yield section(tables.overview, "stacks.runs")
    if notes := cautions(contents):
        yield tag("ul.cautions", [tag("li", note) for note in notes])
    yield tag("div.pair", _frontiers(contents), _by_turn(contents), section(tables.tries) if alone else None)
    yield section(tables.gains, "stacks.runs")
    yield section(tables.matches, "stacks.matches")
    yield _section(tables.critics(contents).title, _ABOUT[tables.critics], matrix_of(contents))
    yield None if alone else section(tables.tries)
    yield map(section, (tables.kinds, tables.marks, tables.funnel))
    endings = map(section, (tables.outcomes, tables.problems, tables.errors))
    yield tag("div.pair", endings) if len(contents.runs) <= 2 else endings
    yield _section("Debates to read", "The first of each sort, and so not a fair sample.", debates_of(contents))


def _section(title: str, about: str, body: Content) -> Html | None:
    return tag("section", tag("h2", title), tag("p.about", about), body) if body else None


def _frontiers(contents: Contents) -> Iterator[Html | None]:
    for unit, name, word in (("usd", "dollars", _dollars), ("tokens", "tokens", "{:,.10g}".format)):
        flags = [flag for flag in contents.every("on_frontier") if contents.runs[flag.run].unit == unit]
        if flags:
            lines = [_spend_line(contents, flag) for flag in flags]
            about = (
                f"On {counted(flags[0].seeds or 0, 'shared seed')}. Lines show runs cut short. "
                "Hollow runs are off the frontier."
            )
            plot = chart(lines, f"{name} a debate", word, frontier=True)
            yield _section(f"Quality against {name}", about, tag("div.card", plot))


def _spend_line(contents: Contents, flag: Figure) -> Line:
    spend, verified = (contents.every(name, run=flag.run) for name in ("curve_spend", "curve_verified"))
    points = [(x.value, y.value) for x, y in zip(spend, verified, strict=True)]
    hint = f"{flag.label}: {value_of(verified[-1])} for {value_of(spend[-1])}"
    return Line(flag.run, points, hint, hollow=not flag.value)


def _by_turn(contents: Contents) -> Html | None:
    lines = []
    for letter, run in contents.runs.items():
        if shares := contents.every("verified_by_turn", run=letter):
            lows, points, highs = (
                [(0.0, 0.0), *((float(each.of), getattr(each, name)) for each in shares)]
                for name in ("low", "value", "high")
            )
            band = [*lows, *reversed(highs)] if len(contents.runs) == 1 else []
            lines.append(Line(letter, points, f"{run.label}: {value_of(shares[-1])}", band))
    plot = tag("div.card", chart(lines, "turns of all seats", "{:,.0f}".format)) if lines else None
    return _section("Verified by turn", "The share of debates that had their verified answer by each turn.", plot)


def _dollars(amount: float) -> str:
    return f"${amount:,.10f}".rstrip("0").rstrip(".") if amount else "$0"
