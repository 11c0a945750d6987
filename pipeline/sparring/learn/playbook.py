"""A playbook: a few lessons for one seat, as a text file with one a line, and the mistakes that they come from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Annotated

import msgspec

from sparring.checks import kinds_of
from sparring.models.settings import ModelSettings, Usd
from sparring.protocols.debate import SeatName
from sparring.protocols.prompts import findings_of
from sparring.records import Act, Grade, RandomSeed, Settings, SparringError, Stop, Transcript

MOST_LESSONS, LONGEST_LESSON = 20, 300
_LONGEST_QUOTE = 600
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")


class _Budget(Settings, frozen=True):
    usd: Usd | None
    sweep_usd: Usd | None


class PlaybookSettings(Settings, frozen=True):
    """The settings of `playbook`."""

    runs: list[str]
    seat: SeatName
    teacher: str
    lessons: Annotated[int, msgspec.Meta(ge=1, le=MOST_LESSONS)]
    mistakes: Annotated[int, msgspec.Meta(ge=1, le=500)]
    request: str
    seed: RandomSeed
    budget: _Budget
    out: str
    models: dict[str, ModelSettings]


def read_playbook(path: Path) -> tuple[str, ...]:
    """Every lesson is paid for with every call, so a long file is refused."""
    try:
        lessons = _lessons_in(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SparringError(f"the playbook {path} cannot be opened ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise SparringError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if not 0 < len(lessons) <= MOST_LESSONS:
        raise SparringError(f"{path} has {len(lessons):,} lessons. A playbook has 1 to {MOST_LESSONS}, one a line.")
    if long := next((lesson for lesson in lessons if len(lesson) > LONGEST_LESSON), None):
        raise SparringError(
            f'{path}: "{long[:40]}…" is longer than the {LONGEST_LESSON} characters that a lesson may have.'
        )
    return lessons


def listed_lessons(reply: str, *, whole: bool) -> tuple[str, ...]:
    """The items of a model's list, without its preface, or the half line at which it was cut off."""
    lines = reply.splitlines() if whole else reply.splitlines()[:-1]
    items = _lessons_in("\n".join(line for line in lines if _BULLET.match(line.strip())))
    return tuple(lesson for lesson in items if len(lesson) <= LONGEST_LESSON)


def _lessons_in(text: str) -> tuple[str, ...]:
    lines = (line.strip() for line in text.splitlines())
    return tuple(dict.fromkeys(_BULLET.sub("", line) for line in lines if line and not line.startswith("#")))


def mistakes_of(transcripts: Iterable[Transcript], seat: str, most: int) -> list[str]:
    """One a seed, and spread over the kinds of check, the most often failed first."""
    counts: Counter[str] = Counter()
    by_kind: dict[str, dict[str, str]] = defaultdict(dict)
    for transcript in transcripts:
        if mistake := next(_mistakes_in(transcript, seat), None):
            seed = transcript.read_seed()
            counts[kind := ", ".join(kinds_of(seed))] += 1
            if len(by_kind[kind]) < most:
                by_kind[kind].setdefault(seed.id, f"Task: {_short(seed.prompt)}\n{mistake}")
    rounds = zip_longest(*(by_kind[kind].values() for kind, _ in counts.most_common()))
    return list(islice(filter(None, chain.from_iterable(rounds)), most))


def _mistakes_in(transcript: Transcript, seat: str) -> Iterator[str]:
    for turn in transcript.turns:
        if turn.role != seat or turn.stop is not Stop.END:
            continue
        if turn.act is Act.PROPOSAL and turn.is_wrong:
            yield f"It answered: {_short(turn.answer or turn.text)}\nThe checker found: {_short(findings_of(turn))}"
        elif turn.review and turn.about is not None:
            proposal = transcript.turns[turn.about]
            answer = _short(proposal.answer or proposal.text)
            if turn.review.grade is Grade.FALSE_APPROVAL:
                yield f"It approved: {answer}\nThe checker found: {_short(findings_of(proposal))}"
            elif turn.review.grade is Grade.FALSE_OBJECTION:
                yield f"It objected to a right answer: {answer}\nIt said: {_short(turn.text)}"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
