"""A filter answers with the reason to drop a row, or None to keep it. These lists give their order."""

import sqlite3
from collections.abc import Callable
from functools import partial

from sparring.curate.filters import sources, turns
from sparring.curate.filters.custom import CustomFilter
from sparring.curate.filters.duplicates import Duplicates
from sparring.curate.filters.length import Length
from sparring.curate.filters.near_duplicates import NearDuplicates
from sparring.curate.filters.overlap import Overlap
from sparring.curate.filters.quotas import PerSeed, Quotas
from sparring.curate.filters.repeats import Repeats, opening, whole_answer
from sparring.curate.groups import Candidate
from sparring.curate.rows import Row
from sparring.curate.settings import FilterSettings
from sparring.records.user_code import title_of

CandidateFilter = Callable[[Candidate], str | None]
RowFilter = Callable[[Candidate, Row], str | None]


def candidate_filters(settings: FilterSettings) -> dict[str, CandidateFilter]:
    """Those that judge a row before it is worded."""
    filters: dict[str, CandidateFilter] = {
        "whole_reply": turns.whole_reply,
        "verified": turns.verified,
        "context": sources.context,
        "own_tool": sources.own_tool,
        "sense": turns.sense,
        "disputed": turns.disputed,
        "gave_way": turns.gave_way,
        "marks": partial(turns.marks, settings.min_marks),
        "false_feedback": turns.false_feedback,
    }
    if settings.models is not None:
        filters["models"] = partial(turns.models, settings)
    if settings.outcomes is not None:
        filters["outcomes"] = partial(turns.outcomes, settings.outcomes)
    if settings.pass_rate is not None:
        filters["pass_rate"] = partial(turns.pass_rate, settings.pass_rate)
    if settings.approved:
        filters["approved"] = turns.approved
    if settings.evaluation_sets:
        filters["overlap"] = Overlap(settings.evaluation_sets, settings.overlap)
    return filters


def row_filters(settings: FilterSettings, index: sqlite3.Connection) -> dict[str, RowFilter]:
    """Those that judge a worded row. What they must remember of earlier seeds goes to `index`, on disk."""
    filters: dict[str, RowFilter] = {"tool_talk": sources.tool_talk}
    if settings.limits_length:
        filters["length"] = Length(settings)
    for name in settings.custom:  # before those that count, so that a dropped row takes no other's place
        title = f"custom:{title_of(name)}"
        filters[f"{title}-{len(filters)}" if title in filters else title] = CustomFilter(name)
    filters["duplicate"] = Duplicates(index)
    if settings.near_duplicate is not None:
        filters["near_duplicate"] = NearDuplicates(index, settings.near_duplicate)
    if settings.seeds_per_answer is not None:
        filters["repeated_answer"] = Repeats(index, whole_answer, settings.seeds_per_answer)
    if settings.seeds_per_opening is not None:
        filters["repeated_opening"] = Repeats(index, opening, settings.seeds_per_opening)
    filters["per_seed"] = PerSeed(settings)
    if settings.kind_quota or settings.constraint_quota:
        filters["quota"] = Quotas(settings)
    return filters
