"""The one pass: each seed's rows are drafted, filtered, worded, filtered again and written."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from sparring.curate.critics import CriticRecords
from sparring.curate.exclusions import Exclusions
from sparring.curate.filters import candidate_filters, row_filters
from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.scratch import scratch_database
from sparring.curate.settings import DatasetSettings
from sparring.curate.shingles import Shingles, shingles_of, template_of
from sparring.curate.splits import SPLITS, Splitter, constraint_kinds
from sparring.curate.summary import FLIPS_FILE, DatasetSummary, Funnel
from sparring.curate.targets import FalseWorking, Unfit
from sparring.curate.views import views_of
from sparring.curate.writer import RowWriter

WINDOW_DEBATES, WINDOW_CHARACTERS = 512, 32 << 20  # seeds with images or documents reach the second


def write_rows(
    groups: Iterable[SeedGroup], exclusions: Exclusions, folder: Path, settings: DatasetSettings
) -> DatasetSummary:
    """Fill `folder`, which is new, with every view's shards."""
    with scratch_database(folder / "index.sqlite") as index, ExitStack() as files:
        writer = RowWriter(folder, files, balance=settings.filters.balance)
        pipeline = _Pipeline(settings, index, writer, folder / FLIPS_FILE, exclusions)
        for group in _in_context(groups):
            if any(debate in exclusions for debate in group.debates):
                pipeline.exclude(group)
            if group.debates:
                pipeline.add(group)
        writer.finish()
    return pipeline.summary()


class _Pipeline:
    def __init__(
        self,
        settings: DatasetSettings,
        index: sqlite3.Connection,
        writer: RowWriter,
        flips: Path,
        exclusions: Exclusions,
    ) -> None:
        self._settings, self._writer, self._flips, self._exclusions = settings, writer, flips, exclusions
        self._views = views_of(settings)
        self._candidate_filters = [*candidate_filters(settings.filters).items(), ("balance", writer.surplus)]
        self._row_filters = list(row_filters(settings.filters, index).items())
        self._splitter = Splitter(settings.splits)
        self._summary = DatasetSummary()
        self._protocols: Counter[str] = Counter()
        self._unseen_quotas = set(settings.filters.constraint_quota)
        self._unmarked = 0  # answers with neither a checker nor a quality mark
        self._criteria: set[str] = set()
        self._model_labelled: Counter[str] = Counter()
        self._authors: set[tuple[str, str, str | None]] = set()  # seat, model, checker version

    def add(self, group: SeedGroup) -> None:
        group.split = self._splitter.split_of(group.seed)
        self._count(group)
        for name, view in self._views.items():
            for candidate in view.candidates(group, self._settings):
                candidate.view = name
                self._route(candidate)

    def exclude(self, group: SeedGroup) -> None:
        """Count the rows that a case's excluded debates had a part in, and take those debates out of it."""
        exclusions = self._exclusions
        kept = [
            replies for debate, replies in zip(group.debates, group.replies, strict=True) if debate not in exclusions
        ]
        for name, view in self._views.items():
            for candidate in view.candidates(group, self._settings):
                candidate.view = name
                if not kept or (candidate.target and candidate.target.debate in exclusions):
                    self._writer.drop(candidate, "excluded", "a reader excluded the debate")
                elif candidate.rejected and candidate.rejected.debate in exclusions:
                    self._writer.drop(candidate, "excluded", "a reader excluded the debate of its rejected side")
        self._summary.excluded += len(group.debates) - len(kept)
        group.debates, group.replies = [debate for debate in group.debates if debate not in exclusions], kept
        group.proposals = [reply for reply in group.proposals if reply.debate not in exclusions]
        group.reviews = [reply for reply in group.reviews if reply.debate not in exclusions]

    def _route(self, candidate: Candidate) -> None:
        for name, judge_candidate in self._candidate_filters:
            if reason := judge_candidate(candidate):
                return self._writer.drop(candidate, name, reason)
        try:
            row = self._views[candidate.view].row_of(candidate, self._settings)
        except Unfit as unfit:
            return self._writer.drop(candidate, unfit.filter, str(unfit))
        for name, judge_row in self._row_filters:
            if reason := judge_row(candidate, row):
                return self._writer.drop(candidate, name, reason)
        # After the filters, so that a duplicate of an excluded row does not take its place.
        if self._exclusions.hold_row(candidate, row):
            return self._writer.drop(candidate, "excluded", "a reader excluded the row")
        if candidate.model_labelled:
            self._model_labelled[candidate.view] += 1
        return self._writer.keep(candidate, row)

    def _count(self, group: SeedGroup) -> None:
        summary = self._summary
        summary.seeds += 1
        self._criteria |= group.criteria
        if self._unseen_quotas:
            self._unseen_quotas -= constraint_kinds(group.seed)
        for debate in group.debates:
            summary.debates += 1
            summary.verified += bool(debate.counts_as_verified)
            if debate.verified is None and debate.answer:
                self._unmarked += all(turn.criterion != "quality" for turn in debate.turns)
            summary.cost_usd += debate.cost_usd
            self._protocols[debate.protocol] += 1
            self._authors.update(
                [(turn.role, turn.model, turn.verdict.version if turn.verdict else None) for turn in debate.turns]
            )
        if group.flips:
            summary.flips += len(group.flips)
            with self._flips.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(group.flips))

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
        order = ["excluded", *dict(self._candidate_filters[:-1]), *unfit, *dict(self._row_filters), "balance"]
        drafted = sum(splits.values()) + dropped.total()
        if view == "tools" and not drafted:  # most runs have no seat that uses any
            return
        summary.funnel[view] = Funnel(drafted, {name: dropped[name] for name in order if dropped[name]})
        if not splits:
            summary.empty.append(view)
            return
        summary.rows[view] = {split: splits[split] for split in SPLITS if split in splits}
        summary.holds[view] = self._views[view].HOLDS
        summary.kinds[view] = dict(sorted(kinds.items()))
        summary.empty += [f"{view}/{split}" for split in SPLITS if split not in splits]
        summary.examples[view] = msgspec.json.decode(self._writer.first[view])


def _in_context(groups: Iterable[SeedGroup]) -> Iterator[SeedGroup]:
    """Read a few hundred debates ahead, to learn which wording of prompts is a template and which critics are weak."""
    previous: Shingles = set()
    critics = CriticRecords()
    for window in _windows(groups):
        critics.add(window)
        weak = critics.weak()
        prompts = {prompt: shingles_of(prompt) for prompt in {group.seed.prompt for group in window}}
        current = template_of(prompts.values())
        # The last window can be too short to show a template by itself.
        template, previous = current | previous, current
        for group in window:
            group.shingles, group.template, group.weak_critics = prompts[group.seed.prompt], template, weak
            yield group


def _windows(groups: Iterable[SeedGroup]) -> Iterator[list[SeedGroup]]:
    window: list[SeedGroup] = []
    debates = characters = 0
    for group in groups:
        window.append(group)
        debates += len(group.debates)
        characters += len(group.debates[0].seed) * len(group.debates)
        if debates >= WINDOW_DEBATES or characters >= WINDOW_CHARACTERS:
            yield window
            window, debates, characters = [], 0, 0
    yield window
