"""The one pass: each seed's rows are drafted, filtered, worded, filtered again and written."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from sparring.curate.case import Case, Draft
from sparring.curate.critics import CriticRecords
from sparring.curate.exclusions import Exclusions
from sparring.curate.filters import draft_filters, row_filters
from sparring.curate.scratch import scratch_database
from sparring.curate.settings import DatasetSettings
from sparring.curate.splits import SPLITS, Splitter, constraint_kinds
from sparring.curate.summary import FLIPS_FILE, DatasetSummary, Funnel
from sparring.curate.targets import FalseWorking, Unfit
from sparring.curate.views import VIEWS, View
from sparring.curate.wording import Shingles, shingles_of, template_of
from sparring.curate.writer import RowWriter

WINDOW_DEBATES, WINDOW_CHARACTERS = 512, 32 << 20  # seeds with images or documents reach the second


def write_rows(
    cases: Iterable[Case], exclusions: Exclusions, folder: Path, settings: DatasetSettings
) -> DatasetSummary:
    """Fill `folder`, which is new, with every view's shards."""
    with scratch_database(folder / "index.sqlite") as index, ExitStack() as files:
        writer = RowWriter(folder, files, balance=settings.filters.balance)
        pipeline = _Pipeline(settings, index, writer, folder / FLIPS_FILE)
        for case in _in_context(cases):
            if any(debate in exclusions for debate in case.debates):
                pipeline.exclude(case, exclusions)
            if case.debates:
                pipeline.add(case)
        writer.finish()
    return pipeline.summary()


class _Pipeline:
    def __init__(self, settings: DatasetSettings, index: sqlite3.Connection, writer: RowWriter, flips: Path) -> None:
        self._settings, self._writer, self._flips = settings, writer, flips
        self._views: dict[str, View] = {name: view for name, view in VIEWS.items() if name in settings.views}
        self._draft_filters = [*draft_filters(settings.filters).items(), ("balance", writer.surplus)]
        self._row_filters = list(row_filters(settings.filters, index).items())
        self._splitter = Splitter(settings.splits)
        self._summary = DatasetSummary()
        self._protocols: Counter[str] = Counter()
        self._unseen_quotas = set(settings.filters.constraint_quota)
        self._unmarked = 0  # answers with neither a checker nor a quality mark
        self._criteria: set[str] = set()
        self._model_labelled: Counter[str] = Counter()
        self._authors: set[tuple[str, str, str | None]] = set()  # seat, model, checker version

    def add(self, case: Case) -> None:
        case.split = self._splitter.split_of(case.seed)
        self._count(case)
        for name, view in self._views.items():
            for draft in view.drafts(case, self._settings):
                draft.view = name
                self._route(draft)

    def exclude(self, case: Case, exclusions: Exclusions) -> None:
        """Count the rows that a case's excluded debates had a part in, and take those debates out of it."""
        kept = [replies for debate, replies in zip(case.debates, case.replies, strict=True) if debate not in exclusions]
        for name, view in self._views.items():
            for draft in view.drafts(case, self._settings):
                draft.view = name
                if not kept or (draft.target and draft.target.debate in exclusions):
                    self._writer.drop(draft, "excluded", "a reader excluded the debate")
                elif draft.rejected and draft.rejected.debate in exclusions:
                    self._writer.drop(draft, "excluded", "a reader excluded the debate of its rejected side")
        self._summary.excluded += len(case.debates) - len(kept)
        case.debates, case.replies = [debate for debate in case.debates if debate not in exclusions], kept
        case.proposals = [reply for reply in case.proposals if reply.debate not in exclusions]
        case.reviews = [reply for reply in case.reviews if reply.debate not in exclusions]

    def _route(self, draft: Draft) -> None:
        for name, judge_draft in self._draft_filters:
            if reason := judge_draft(draft):
                return self._writer.drop(draft, name, reason)
        try:
            row = self._views[draft.view].word(draft, self._settings)
        except Unfit as unfit:
            return self._writer.drop(draft, unfit.filter, str(unfit))
        for name, judge_row in self._row_filters:
            if reason := judge_row(draft, row):
                return self._writer.drop(draft, name, reason)
        if draft.model_labelled:
            self._model_labelled[draft.view] += 1
        return self._writer.keep(draft, row)

    def _count(self, case: Case) -> None:
        summary = self._summary
        summary.seeds += 1
        self._criteria |= case.criteria
        if self._unseen_quotas:
            self._unseen_quotas -= constraint_kinds(case.seed)
        for debate in case.debates:
            summary.debates += 1
            summary.verified += bool(debate.verified)
            if debate.verified is None and debate.answer:
                self._unmarked += all(turn.criterion != "quality" for turn in debate.turns)
            summary.cost_usd += debate.cost_usd
            self._protocols[debate.protocol] += 1
            self._authors.update(
                [(turn.role, turn.model, turn.verdict.version if turn.verdict else None) for turn in debate.turns]
            )
        if case.flips:
            summary.flips += len(case.flips)
            with self._flips.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(case.flips))

    def summary(self) -> DatasetSummary:
        summary = self._summary
        summary.protocols, summary.model_labelled = dict(self._protocols), dict(self._model_labelled)
        summary.criteria = sorted(self._criteria)
        for seat, model in sorted({author[:2] for author in self._authors}):
            summary.models.setdefault(seat, []).append(model)
        summary.checkers = sorted({version for *_, version in self._authors if version})
        summary.warnings = [*self._splitter.warnings(), *self._unmatched_names()]
        if self._unmarked:
            summary.warnings.append(
                f"Answers with no checker and no quality mark give no training rows, and there are {self._unmarked:,}. "
                "Run with judge_marks=[quality] to have a judge label them."
            )
        for view in self._views:
            self._summarise(view)
        return summary

    def _unmatched_names(self) -> Iterator[str]:
        seats, ids = self._summary.models, sorted({model for _, model, _ in self._authors})
        for pattern in self._settings.filters.models or ():
            if not any(fnmatchcase(model, pattern) for model in ids):
                yield f"filters.models: {pattern} matches no model's id. They are: {', '.join(ids)}."
        for seat in self._settings.dialogues.seats or ():
            if seat not in seats:
                yield f"dialogues.seats: no debate has a seat {seat}. They have: {', '.join(seats)}."
        for kind in sorted(self._unseen_quotas):
            yield f"filters.constraint_quota: no seed has a check of kind {kind}."

    def _summarise(self, view: str) -> None:
        summary, dropped = self._summary, self._writer.dropped[view]
        splits: dict[str, int] = defaultdict(int)
        kinds: dict[str, int] = defaultdict(int)
        for (of_view, split, kind), count in sorted(self._writer.kept.items()):
            if of_view == view:
                splits[split] += count
                kinds[kind] += count
        unfit = Unfit.filter, FalseWorking.filter
        order = ["excluded", *dict(self._draft_filters[:-1]), *unfit, *dict(self._row_filters), "balance"]
        drafted = sum(splits.values()) + dropped.total()
        if view == "tools" and not drafted:  # most runs have no seat that uses any
            return
        summary.funnel[view] = Funnel(drafted, {name: dropped[name] for name in order if dropped[name]})
        if not splits:
            summary.empty.append(view)
            return
        summary.rows[view] = {split: splits[split] for split in SPLITS if split in splits}
        summary.kinds[view] = dict(sorted(kinds.items()))
        summary.empty += [f"{view}/{split}" for split in SPLITS if split not in splits]
        summary.examples[view] = msgspec.json.decode(self._writer.first[view])


def _in_context(cases: Iterable[Case]) -> Iterator[Case]:
    """Read a few hundred debates ahead, to learn which wording of prompts is a template and which critics are weak."""
    previous: Shingles = set()
    critics = CriticRecords()
    for window in _windows(cases):
        critics.add(window)
        weak = critics.weak()
        prompts = {prompt: shingles_of(prompt) for prompt in {case.seed.prompt for case in window}}
        current = template_of(prompts.values())
        # The last window can be too short to show a template by itself.
        template, previous = current | previous, current
        for case in window:
            case.shingles, case.template, case.weak_critics = prompts[case.seed.prompt], template, weak
            yield case


def _windows(cases: Iterable[Case]) -> Iterator[list[Case]]:
    window: list[Case] = []
    debates = characters = 0
    for case in cases:
        window.append(case)
        debates += len(case.debates)
        characters += len(case.debates[0].seed) * len(case.debates)
        if debates >= WINDOW_DEBATES or characters >= WINDOW_CHARACTERS:
            yield window
            window, debates, characters = [], 0, 0
    yield window
