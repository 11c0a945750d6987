"""Comparison with the letter of a gold option."""

import re
from collections.abc import Iterator

from sparring.checks.base import Fault, Form, kind
from sparring.checks.gold import ANSWER_IS, WRONG, InContext
from sparring.checks.numbers import DOUBT
from sparring.checks.once import once
from sparring.checks.text import Text, unwrapped, without_latex_text

_CHOSEN = re.compile(
    r"(?i:(?:the )?(?:correct |right |best )?(?:answer|option|choice)(?: is)?:? (?:option )?)?"
    r"(?:[(\[]?(?P<alone>[A-Za-z])[)\]]?\.?|\(?(?P<label>[A-Z])(?:[).:] | [-–—] | (?=\())(?P<option>.+)"
    r"|(?P<named>.+) \((?:[Oo]ption )?(?P<after>[A-J])\)\.?)"
)
_DRESSING = re.compile(r"\\(?:text|textbf|mathrm|boxed)\{|\\[()]|[}*$]")
_OPTION = re.compile(r"(?<!\S)\(?([A-J])[).:] ")
_OTHER_CHOICE = re.compile(
    r"(?<![\w.])\(?[A-Ja-j]\)|(?<![\w.])[A-E][.:] \w|^[A-J]\W*$|\?|\b(?i:or)\b"
    r"|(?:[,;&/]|\b(?i:is|be|it['’]s|and|but|also|option|choice))\W{1,3}(?:[B-H]\b|[AIJ]\b(?! \w))"
)


@kind
class Choice(InContext, frozen=True):
    """The answer is the gold option."""

    form = Form.NUMBER

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\(?[A-Za-z][.)]?", without_latex_text(self.gold)):
            raise ValueError("the gold answer is not the letter of an option")

    def faults(self, text: Text) -> Iterator[Fault]:
        letter = self._letter(unwrapped(_DRESSING.sub("", text.raw), blocks=False))
        if letter is None:
            yield Fault("the answer needs to be the letter of one option", unread=True)
        elif letter != without_latex_text(self.gold).strip("().").upper():
            yield WRONG

    @once
    def _options(self) -> list[tuple[str, str]]:
        _, *parts = _OPTION.split(self.question)
        return [
            (letter, _bare(words.partition("\n")[0])) for letter, words in zip(parts[::2], parts[1::2], strict=True)
        ]

    def _letters_of(self, words: str) -> set[str]:
        """Letter case counts only where it tells options apart, as in genotypes."""
        bare = _bare(words)
        exact = {letter for letter, option in self._options if option == bare}
        return exact or {letter for letter, option in self._options if option.casefold() == bare.casefold()}

    def _letter(self, answer: str) -> str | None:
        chosen, by_words = _CHOSEN.fullmatch(answer), self._letters_of(ANSWER_IS.sub("", answer))
        if chosen and chosen["alone"]:
            letter = chosen["alone"].upper()
            if letter in dict(self._options) or not by_words:
                return letter
        if by_words or chosen is None:
            return by_words.pop() if len(by_words) == 1 else None
        if chosen["after"]:
            return chosen["after"] if chosen["after"] in self._letters_of(chosen["named"]) else None
        # The words after a letter must go with it, and neither name another option nor take it back.
        label, words = chosen["label"], chosen["option"]
        if letters := self._letters_of(words):
            return label if label in letters else None
        return None if _OTHER_CHOICE.search(words) or DOUBT.search(words) else label


def _bare(option: str) -> str:
    return _DRESSING.sub("", option).rstrip(" \r.,;()").lstrip(" (")
