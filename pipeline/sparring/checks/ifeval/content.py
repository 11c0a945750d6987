"""Instructions about what a reply says and how much of it there is."""

import re

import regex

from sparring.checks.base import Filled, Natural
from sparring.checks.findings import amount, named, quoted
from sparring.checks.ifeval.instruction import Instruction, Relation, instruction, miscount
from sparring.checks.ifeval.tokens import count_capital_words, count_sentences

_SET_ANSWERS = ("My answer is yes.", "My answer is no.", "My answer is maybe.")
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}


@instruction("keywords:existence")
class Keywords(Instruction, frozen=True):
    """Every keyword occurs."""

    keywords: list[Filled]

    def problem(self, reply: str) -> str | None:
        absent = [word for word in self.keywords if not re.search(re.escape(word), reply, re.IGNORECASE)]
        return f"it lacks {named('keyword', absent)}" if absent else None


@instruction("keywords:frequency")
class KeywordFrequency(Instruction, frozen=True):
    """A keyword occurs so many times."""

    keyword: Filled
    frequency: Natural
    relation: Relation

    def problem(self, reply: str) -> str | None:
        found = len(re.findall(re.escape(self.keyword.strip()), reply, re.IGNORECASE))
        problem = miscount(found, "use", self.relation, self.frequency)
        return problem and problem.replace(";", f" of {quoted(self.keyword)};")


@instruction("keywords:forbidden_words")
class ForbiddenWords(Instruction, frozen=True):
    """None of the words occurs."""

    forbidden_words: list[Filled]

    def problem(self, reply: str) -> str | None:
        used = [word for word in self.forbidden_words if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", reply, re.I)]
        return f"it uses {named('forbidden word', used)}" if used else None


@instruction("keywords:letter_frequency")
class LetterFrequency(Instruction, frozen=True):
    """A letter occurs so many times."""

    letter: Filled
    let_frequency: Natural
    let_relation: Relation

    def __post_init__(self) -> None:
        if len(self.letter.strip()) != 1:
            raise ValueError("`letter` is not one character")

    def problem(self, reply: str) -> str | None:
        problem = miscount(
            reply.lower().count(self.letter.strip().lower()), "use", self.let_relation, self.let_frequency
        )
        return problem and problem.replace(";", f" of {quoted(self.letter)};")


@instruction("length_constraints:number_words")
class NumberOfWords(Instruction, frozen=True):
    """The reply has so many words."""

    num_words: Natural
    relation: Relation

    def problem(self, reply: str) -> str | None:
        return miscount(len(regex.findall(r"\w+", reply)), "word", self.relation, self.num_words)


@instruction("length_constraints:number_sentences")
class NumberOfSentences(Instruction, frozen=True):
    """The reply has so many sentences."""

    num_sentences: Natural
    relation: Relation

    def problem(self, reply: str) -> str | None:
        return miscount(count_sentences(reply), "sentence", self.relation, self.num_sentences)


@instruction("change_case:capital_word_frequency")
class CapitalWords(Instruction, frozen=True):
    """So many words are in capitals."""

    capital_frequency: Natural
    capital_relation: Relation

    def problem(self, reply: str) -> str | None:
        return miscount(count_capital_words(reply), "all-capital word", self.capital_relation, self.capital_frequency)


@instruction("punctuation:no_comma")
class NoComma(Instruction, frozen=True):
    """There is no comma."""

    def problem(self, reply: str) -> str | None:
        return f"it has {amount(reply.count(','), 'comma')}; it may have none" if "," in reply else None


@instruction("detectable_content:number_placeholders")
class Placeholders(Instruction, frozen=True):
    """There are enough [placeholders]."""

    num_placeholders: Natural

    def problem(self, reply: str) -> str | None:
        found = sum(span.endswith("]") for span in re.findall(r"\[[^\]\n]*\]?", reply))
        return miscount(found, "[bracketed] placeholder", "at least", self.num_placeholders)


@instruction("detectable_content:postscript")
class Postscript(Instruction, frozen=True):
    """There is a postscript."""

    postscript_marker: Filled

    def problem(self, reply: str) -> str | None:
        marker = self.postscript_marker.strip()
        found = re.search(_POSTSCRIPTS.get(marker, re.escape(marker.lower())), reply.lower())
        return None if found else f"it has no postscript that starts with {quoted(marker)}"


@instruction("detectable_format:constrained_response")
class SetAnswer(Instruction, frozen=True):
    """The reply holds one of three set answers."""

    def problem(self, reply: str) -> str | None:
        found = any(answer in reply for answer in _SET_ANSWERS)
        return None if found else f"it needs one of {named('phrase', _SET_ANSWERS)}"


@instruction("combination:repeat_prompt")
class RepeatPrompt(Instruction, frozen=True):
    """The reply opens by repeating the request."""

    prompt_to_repeat: Filled

    def problem(self, reply: str) -> str | None:
        found = reply.strip().lower().startswith(self.prompt_to_repeat.strip().lower())
        return None if found else "it does not start with the request, repeated word for word"


@instruction("startend:end_checker")
class EndPhrase(Instruction, frozen=True):
    """The reply ends with a given phrase."""

    end_phrase: Filled

    def problem(self, reply: str) -> str | None:
        found = reply.strip().strip('"').lower().endswith(self.end_phrase.strip().lower())
        return None if found else f'it does not end with "{self.end_phrase.strip()}"'
