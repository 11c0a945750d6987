"""Every checked proposal with its label, completed by a right review or else by the checker's findings."""

from collections import defaultdict
from collections.abc import Iterator

from sparring.checks.gold import WRONG
from sparring.checks.reviews import own_false_claims
from sparring.curate.critics import is_sound
from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.markup import stray_mark, without_marks
from sparring.curate.near_misses import near_miss
from sparring.curate.rows import CompletionRow, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import (
    Unfit,
    added_system,
    findings_in_words,
    prompt_and_targets,
    require_true,
    review_request,
    with_system,
    with_verdict,
)
from sparring.records import Grade, Verdict


class CriticRow(CompletionRow):
    """A row of `critic`."""

    label: bool  # whether the proposal passed
    source: str  # of the completion: model or checker
    fooled_critic: bool  # a review of it was wrong
    edited: bool  # no model wrote this answer: it is a passing one, changed so that it fails
    bare: bool  # the answer is shown without its working: an edited one, or the passing one that it was made from


HOLDS = (
    "A request to check one proposal, and a right review of it or else the checker's findings. "
    "`label` is true where the proposal passed. `edited` marks a passing answer that was edited to fail."
)
_FOOLED = (Grade.FALSE_APPROVAL, Grade.FALSE_OBJECTION)


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    """Those that fooled a critic come first, so that they outlast the others under a quota."""
    reviews: dict[tuple[str, int | None], list[DebateTurn]] = defaultdict(list)
    for review in group.reviews:
        reviews[review.debate.debate_id, review.turn.about].append(review)
    checked = [reply for reply in group.proposals if reply.turn.passed or reply.wrong]
    for proposal in sorted(checked, key=_fooled_a_critic, reverse=True):
        about_it = reviews[proposal.debate.debate_id, proposal.turn.index]
        by_model = (Candidate("critique", group, review, in_context=True, judged=proposal) for review in about_it)
        by_checker = Candidate("critique", group, proposal, must_pass=False, judged=proposal)
        yield next((candidate for candidate in by_model if _is_fit(candidate, settings)), by_checker)
    if settings.hard_negatives:
        yield from _hard_negative(group)


def _hard_negative(group: SeedGroup) -> Iterator[Candidate]:
    """The working would not fit the edited answer, so it is left out, and the passing answer is also shown without it.

    Otherwise a critic could learn that an answer with no working is wrong.
    """
    fit = (reply for reply in group.proposals if reply.turn.passed and not reply.disputed)
    if (proposal := next(fit, None)) and (edits := near_miss(group, proposal.turn.answer or "")):
        passing, failing = edits
        for edit in (failing,) if _shown(group, proposal) == passing.answer else (passing, failing):
            yield Candidate("critique", group, proposal, must_pass=False, judged=proposal, edit=edit)


def _shown(group: SeedGroup, proposal: DebateTurn) -> str:
    return without_marks(group.standalone(proposal) or group.in_form(proposal.turn.answer or ""), group.seed.prompt)


def _is_fit(candidate: Candidate, settings: DatasetSettings) -> bool:
    assert candidate.target is not None
    try:
        return is_sound(candidate.group, candidate.target, settings) and bool(prompt_and_targets(candidate, settings))
    except Unfit:
        return False


def _fooled_a_critic(proposal: DebateTurn) -> bool:
    return any(turn.about == proposal.turn.index and turn.grade in _FOOLED for turn in proposal.debate.turns)


def _reasons(group: SeedGroup, proposal: DebateTurn, shown: str, verdict: Verdict | None) -> str:
    """A gold answer and a hidden test say only that an answer is wrong, so any false step in its working is named."""
    if group.is_code:
        return findings_in_words(verdict) or "There are inputs for which the code does not do what the task asks."
    if group.task_type != "result":
        return findings_in_words(verdict)
    steps = [f"The working has a mistake: {claim}." for claim in own_false_claims(shown, group.seed.prompt)]
    if verdict and verdict.findings == (WRONG.finding,) and not verdict.sense_findings:
        return " ".join([*steps, f"The final answer, “{proposal.turn.answer}”, is wrong."])
    return " ".join([*steps, findings_in_words(verdict)])


def row_of(candidate: Candidate, settings: DatasetSettings) -> CriticRow:
    group, proposal = candidate.group, candidate.judged
    assert proposal is not None and candidate.target is not None
    edit, passed = candidate.edit, candidate.side == "approval"
    shown, verdict = (edit.answer, edit.verdict) if edit else (_shown(group, proposal), proposal.turn.verdict)
    if passed:
        require_true(group, shown)
    if candidate.target is not proposal:
        prompt, (text,) = prompt_and_targets(candidate, settings)
    elif mark := stray_mark(shown, group.seed.prompt):
        raise Unfit(f"it holds {mark}, which the prompt does not explain")
    else:
        prompt = with_system(added_system(settings), [review_request(group, shown, settings)])
        text = with_verdict("" if passed else _reasons(group, proposal, shown, verdict), passed, settings)
    source = "checker" if candidate.target is proposal else "model"
    fooled, edited = not edit and _fooled_a_critic(proposal), bool(edit) and not passed
    return CriticRow(
        prompt, said(text), passed, source, fooled, edited, bool(edit), **trace_of(candidate, candidate.target)
    )
