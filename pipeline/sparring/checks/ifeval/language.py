"""Instructions about a reply's language."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from sparring.checks.base import Fault
from sparring.checks.findings import quoted
from sparring.checks.ifeval.instruction import Instruction, instruction
from sparring.checks.sense.vocabulary import listed
from sparring.checks.text import Text

_SAMPLE = 10_000  # characters, which is all that the detector reads
_FEWEST_WORDS = 4
_ENOUGH_WORDS = 20  # on fewer, the detector is often both sure and wrong


class Detected(Instruction, frozen=True):
    """An instruction that needs the language detector."""

    @property
    def isolated(self) -> bool:
        return True  # detection takes milliseconds

    def warm_up(self) -> None:
        _detectors()


@instruction("language:response_language")
class Language(Detected, frozen=True):
    """The reply is in a given language."""

    language: str

    def __post_init__(self) -> None:
        if self.language not in (profile.name for profile in (files("langdetect") / "profiles").iterdir()):
            raise ValueError(f"{self.language!r} is not the code of a language that can be detected, such as 'de'")

    def faults(self, text: Text) -> Iterator[Fault]:
        return _other_language(text, self.language)


@instruction("change_case:english_lowercase")
class Lowercase(Detected, frozen=True):
    """The reply is English, in lower case."""

    def faults(self, text: Text) -> Iterator[Fault]:
        if text.raw.islower():
            yield from _other_language(text, "en")
        else:
            yield Fault(f"it is not all in lower case{_example([w for w in text.raw.split() if w != w.lower()])}")


@instruction("change_case:english_capital")
class Capitals(Detected, frozen=True):
    """The reply is English, in capitals."""

    def faults(self, text: Text) -> Iterator[Fault]:
        if text.raw.isupper():
            yield from _other_language(text, "en")
        else:
            yield Fault(f"it is not all in capitals{_example([w for w in text.raw.split() if w != w.upper()])}")


def _example(words: list[str]) -> str:
    return f": see {quoted(words[0])}" if words else ""


def _other_language(text: Text, wanted: str) -> Iterator[Fault]:
    """The word list has a say on English, since the detector errs on short texts and skips most capital letters."""
    sample = Text(text.raw[:_SAMPLE])
    likely = _detected(sample.raw)
    if not likely:  # the reference passes these
        yield Fault("it has no words whose language can be told", unread=True)
        return
    if likely[0] == wanted:
        return
    words = [key for key in sample.keys if len(key) > 2 and not key[0].isdigit()]
    english = sum(word in listed() for word in words) / len(words) if len(words) >= _FEWEST_WORDS else None
    found = "en" if english and english >= 0.9 else likely[0]
    if found == wanted:
        return
    if wanted in _detected(sample.raw.lower()):
        sure = False
    elif "en" in (found, wanted):
        sure = english is not None and (english >= 0.8 if found == "en" else english < 0.5)
    else:
        sure = len(words) >= _ENOUGH_WORDS and len(likely) == 1
    yield Fault(f"its language reads as {quoted(found)}; it needs to be {quoted(wanted)}", unread=not sure)


def _detected(text: str) -> list[str]:
    """The languages that the text may be in, likeliest first."""
    from langdetect import LangDetectException

    detector = _detectors().create()
    detector.append(text)
    try:
        return [guess.lang for guess in detector.get_probabilities()]
    except LangDetectException:
        return []


@cache
def _detectors() -> Any:
    from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory
