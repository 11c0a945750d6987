"""The dataset's README. Its header tells `datasets` the configs; users' and models' text stays inside code marks."""

import json
import re
from collections.abc import Iterable, Sequence

import yaml

from sparring.curate.images import COLUMN
from sparring.curate.settings import DatasetSettings
from sparring.curate.splits import SPLITS
from sparring.curate.summary import DatasetSummary
from sparring.records.wording import usd

LONGEST_LINE = 2000  # of the example
IMAGES = (
    "`images` holds a row's images, which go before the text of its first user message. They came with the seeds, "
    "and keep their own licence. Loading them needs Pillow."
)
LIMITS = """\
- A checker verifies the final answer against its seed's checks. In the working and in critiques, a program verifies \
the counts and the arithmetic that it can read. The other steps, the style and the facts are the models' own.
- An answer that a critic still objected to, on a ground that no check covers, is left out.
- `dialogues` holds wrong tries as assistant turns. Trainers would learn them, so train on the other configs.
- The prompts, and any gold answers, tests and other `columns`, come from the seeds and keep their own licence. If \
the seeds are a benchmark's, a model that is trained on these rows can no longer be fairly tested on it.
- All replies were written by the models above. Their makers' terms may limit what you can train on them."""


def card(summary: DatasetSummary, settings: DatasetSettings, command: str) -> str:
    sections = {
        "Configs": _configs(summary),
        "Images": IMAGES if _has_images(summary) else "",
        "Labels": _labels(summary, settings),
        "Example": _example(summary),
        "Source": _source(summary),
        "Funnel": _funnel(summary),
        "Limits": LIMITS,
        "Reproduce": _fenced(command, "sh"),
    }
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items() if text)
    lead = (
        f"Training data from {summary.debates:,} debates between language models over {summary.seeds:,} seeds (tasks). "
        f"Of those debates, {summary.verified:,} ended in a checker-verified answer. Made with sparring."
    )
    return f"---\n{_header(summary, settings)}---\n\n# {_title(summary)}\n\n{lead}\n\n{body}\n"


def _has_images(summary: DatasetSummary) -> bool:
    return any(COLUMN in row for row in summary.examples.values())


def _title(summary: DatasetSummary) -> str:
    if summary.model_labelled:
        return "Checker-verified and model-labelled debates" if summary.verified else "Model-labelled debates"
    return "Checker-verified debates" if summary.verified else "Debates with no verified answer"


def _header(summary: DatasetSummary, settings: DatasetSettings) -> str:
    configs = [
        {
            "config_name": view,
            # `datasets` keys its cache on this header, and would otherwise serve another build's rows.
            "description": f"Build {summary.fingerprint}",
            "data_files": [{"split": split, "path": f"{view}/{split}-*.parquet"} for split in splits],
            **({"default": True} if view == _main_view(summary) else {}),
        }
        for view, splits in summary.rows.items()
    ]
    header = {
        "license": settings.license,
        "license_name": settings.license == "other" and (settings.license_name or "custom"),  # the Hub wants one
        "task_categories": ["image-text-to-text" if _has_images(summary) else "text-generation"],
        "tags": ["synthetic", "debate", "sparring"],
        "configs": configs,
    }
    return yaml.safe_dump({key: value for key, value in header.items() if value}, sort_keys=False)


def _main_view(summary: DatasetSummary) -> str:
    return "sft" if "sft" in summary.rows else next(iter(summary.rows))


def _configs(summary: DatasetSummary) -> str:
    if not summary.rows:
        return "No row passed the filters. The funnel says why."
    rows = [
        [f"`{view}`", *(f"{splits.get(split, 0):,}" for split in SPLITS), _holds(view, summary)]
        for view, splits in summary.rows.items()
    ]
    load = f'from datasets import load_dataset\n\nrows = load_dataset(FOLDER_OR_REPO, "{_main_view(summary)}")'
    left_out = f"\n\nLeft out for having no rows: {_listed(summary.empty)}." if summary.empty else ""
    return f"{_table(['Config', *SPLITS, 'Holds'], rows)}{left_out}\n\n{_fenced(load, 'python')}"


def _holds(view: str, summary: DatasetSummary) -> str:
    kinds = summary.kinds[view]
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    return f"{summary.holds[view]} Rows: {counts}." if len(kinds) > 1 else summary.holds[view]


def _labels(summary: DatasetSummary, settings: DatasetSettings) -> str:
    form = "only the answer" if settings.target == "answer" else "the working and then the answer"
    sources = "Every label is checker-verified: a program graded the answer, whatever the models agreed on."
    if summary.model_labelled:
        counts = ", ".join(f"{count:,} of `{view}`" for view, count in summary.model_labelled.items())
        sources = (
            f"These rows are model-labelled: {counts}. Their seeds have no checker, so nothing verified them: they "
            "rest on the marks of a judge, which is a model and can be wrong. Any other label is checker-verified: a "
            "program graded the answer, whatever the models agreed on. `label_source` says which a row is."
        )
    if settings.dialogues.unverified and "dialogues" in summary.rows:
        sources += " A row of `dialogues` whose `label_source` is null has no label: its answer may be wrong."
    targets = (
        f"A reply to learn holds {form}. The debate's own tags were removed from it, and its label was then "
        "confirmed. Every row has a `seed_id`, and a row with a reply also has its `debate_id`, `turn` and `model`. "
        "A seed is in the same split in every config."
    )
    return "\n\n".join(filter(None, [sources, _marks(summary, settings), targets]))


def _marks(summary: DatasetSummary, settings: DatasetSettings) -> str:
    asked = settings.filters.min_marks.items()
    least = ", ".join(f"{name} {mark:g}" for name, mark in asked if mark is not None and name in summary.criteria)
    return least and (
        f"Where the judge marked a debate, its answer was kept only with marks, from 0 to 1, of at least: {least}. "
        "Those marks are model-labelled, and never saved an answer that a checker failed."
    )


def _example(summary: DatasetSummary) -> str:
    if not summary.rows:
        return ""
    view = _main_view(summary)
    row = json.dumps(summary.examples[view], indent=2, ensure_ascii=False)
    row = "\n".join(line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…" for line in row.split("\n"))
    return f"A row of `{view}`:\n\n{_fenced(row, 'json')}"


def _source(summary: DatasetSummary) -> str:
    protocols = ", ".join(f"{_code(name)} ({count:,} debates)" for name, count in summary.protocols.items())
    facts = [
        *(f"Seat {_code(seat)}: {_listed(models)}" for seat, models in summary.models.items()),
        f"Protocol: {protocols or 'none'}",
        f"Checker version: {_listed(summary.checkers) or 'none'}",
        f"Cost of the debates: {usd(summary.cost_usd)}",
    ]
    return "\n".join(f"- {fact}" for fact in facts)


def _funnel(summary: DatasetSummary) -> str:
    rows = [
        [
            f"`{view}`",
            f"{funnel.drafted:,}",
            ", ".join(f"{name} {count:,}" for name, count in funnel.dropped.items()),
            f"{funnel.kept:,}",
        ]
        for view, funnel in summary.funnel.items()
    ]
    return _table(["Config", "Drafted", "Dropped, by filter", "Kept"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(_code, names))


def _code(text: str) -> str:
    line = " ".join(text.split())
    ticks = _ticks_beyond(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _fenced(text: str, language: str) -> str:
    ticks = _ticks_beyond(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def _ticks_beyond(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
