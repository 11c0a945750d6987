"""Instructions about how a reply is laid out."""

import re

import msgspec

from sparring.checks.base import Filled, Natural
from sparring.checks.findings import amount, quoted
from sparring.checks.ifeval.instruction import Instruction, instruction, miscount
from sparring.records import Count


@instruction("length_constraints:number_paragraphs")
class Paragraphs(Instruction, frozen=True):
    """There are so many paragraphs, with dividers between them."""

    num_paragraphs: Natural

    def problem(self, reply: str) -> str | None:
        paragraphs = _divided(reply, "***")
        if not all(paragraphs):
            return "it has an empty paragraph between two *** dividers"
        return miscount(len(paragraphs), "***-separated paragraph", "exactly", self.num_paragraphs)


@instruction("length_constraints:nth_paragraph_first_word")
class ParagraphFirstWord(Instruction, frozen=True):
    """A given paragraph opens with a given word."""

    num_paragraphs: Count
    nth_paragraph: Count
    first_word: Filled

    def __post_init__(self) -> None:
        if self.nth_paragraph > self.num_paragraphs:
            raise ValueError("`nth_paragraph` is more than `num_paragraphs`")

    def problem(self, reply: str) -> str | None:
        paragraphs = [paragraph.strip() for paragraph in reply.split("\n\n")]
        if problem := miscount(sum(map(bool, paragraphs)), "paragraph", "exactly", self.num_paragraphs):
            return problem
        opening = "".join(paragraphs[self.nth_paragraph - 1].split(maxsplit=1)[:1]).lstrip("'").lstrip('"')
        word = re.split(r"""[.,?!'"]""", opening, maxsplit=1)[0]
        if word.lower() == self.first_word.lower():
            return None
        return f"paragraph {self.nth_paragraph} starts with {quoted(word)}; it needs {quoted(self.first_word)}"


@instruction("detectable_format:number_bullet_lists")
class Bullets(Instruction, frozen=True):
    """There are so many bullet points."""

    num_bullets: Natural

    def problem(self, reply: str) -> str | None:
        stars = re.findall(r"^[^\S\n]*+\*[^*].*", reply, re.MULTILINE)
        dashes = re.findall(r"^[^\S\n]*+-", reply, re.MULTILINE)
        return miscount(len(stars) + len(dashes), "bullet point", "exactly", self.num_bullets)


@instruction("detectable_format:number_highlighted_sections")
class Highlights(Instruction, frozen=True):
    """Enough passages are highlighted."""

    num_highlights: Natural

    def problem(self, reply: str) -> str | None:
        spans = re.findall(r"\*([^\n*]*)\*", reply) + re.findall(r"\*\*([^\n*]*)\*\*", reply)
        return miscount(
            sum(bool(span.strip()) for span in spans), "*highlighted* section", "at least", self.num_highlights
        )


@instruction("detectable_format:multiple_sections")
class Sections(Instruction, frozen=True):
    """There are enough numbered sections."""

    section_spliter: Filled  # IFEval's spelling
    num_sections: Natural

    def problem(self, reply: str) -> str | None:
        marker = self.section_spliter.strip()
        found = len(re.findall(rf"{re.escape(marker)}\s?\d+", reply))
        return miscount(found, f'"{marker} N" heading', "at least", self.num_sections)


@instruction("detectable_format:json_format")
class Json(Instruction, frozen=True):
    """The whole reply is JSON."""

    def problem(self, reply: str) -> str | None:
        try:
            msgspec.json.decode(re.sub(r"\A```(?:json|Json|JSON)?", "", reply.strip()).removesuffix("```").strip())
        except (ValueError, RecursionError) as error:
            return f"the whole reply is not JSON ({error})"
        return None


@instruction("detectable_format:title")
class Title(Instruction, frozen=True):
    """There is a <<title>>."""

    def problem(self, reply: str) -> str | None:
        for line in reply.split("\n"):
            if line.partition("<<")[2].rpartition(">>")[0].lstrip("<").rstrip(">").strip():
                return None
        return "it has no title in double angle brackets, as in <<a title>>"


@instruction("combination:two_responses")
class TwoResponses(Instruction, frozen=True):
    """There are two different responses."""

    def problem(self, reply: str) -> str | None:
        responses = _divided(reply, "******")
        if len(responses) != 2 or not all(responses):
            return f"it has {amount(len(responses), 'part')}; it needs 2 responses, with ****** once between them"
        return "its two responses are the same" if responses[0] == responses[1] else None


@instruction("startend:quotation")
class Quotation(Instruction, frozen=True):
    """The whole reply is in quotation marks."""

    def problem(self, reply: str) -> str | None:
        reply = reply.strip()
        wrapped = len(reply) > 1 and reply[0] == reply[-1] == '"'
        return None if wrapped else "the whole reply is not inside straight double quotation marks"


def _divided(reply: str, divider: str) -> list[str]:
    """The parts between dividers. One at the very start or end divides nothing."""
    parts = [part.strip() for part in reply.split(divider)]
    return [part for index, part in enumerate(parts) if part or 0 < index < len(parts) - 1]
