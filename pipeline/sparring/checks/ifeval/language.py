"""Instructions about a reply's language."""

from functools import cache
from importlib.resources import files
from typing import Any

from sparring.checks.ifeval.instruction import Instruction, instruction
from sparring.checks.wording import quoted


class Detected(Instruction, frozen=True):
    @property
    def isolated(self) -> bool:
        return True  # detection takes milliseconds

    def warm_up(self) -> None:
        _detectors()


@instruction("language:response_language")
class Language(Detected, frozen=True):
    language: str

    def __post_init__(self) -> None:
        if self.language not in (profile.name for profile in (files("langdetect") / "profiles").iterdir()):
            raise ValueError(f"{self.language!r} is not the code of a language that can be detected, such as 'de'")

    def problem(self, reply: str) -> str | None:
        return _other_language(reply, self.language)


@instruction("change_case:english_lowercase")
class Lowercase(Detected, frozen=True):
    def problem(self, reply: str) -> str | None:
        if reply.islower():
            return _other_language(reply, "en")
        return f"it is not all in lower case{_example([word for word in reply.split() if word != word.lower()])}"


@instruction("change_case:english_capital")
class Capitals(Detected, frozen=True):
    def problem(self, reply: str) -> str | None:
        if reply.isupper():
            return _other_language(reply, "en")
        return f"it is not all in capitals{_example([word for word in reply.split() if word != word.upper()])}"


def _example(words: list[str]) -> str:
    return f": see {quoted(words[0])}" if words else ""


def _other_language(reply: str, wanted: str) -> str | None:
    from langdetect import LangDetectException

    detector = _detectors().create()
    detector.append(reply[: detector.max_text_length])
    try:
        found = detector.detect()
    except LangDetectException:  # the reference passes these
        return "it has no words whose language can be told"
    return None if found == wanted else f"its language reads as {quoted(found)}; it needs to be {quoted(wanted)}"


@cache
def _detectors() -> Any:
    from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory
