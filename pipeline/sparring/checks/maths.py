"""Symbolic comparison with a gold answer, by math-verify."""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from sparring.checks.amount import unit_fault
from sparring.checks.answers import boxes
from sparring.checks.base import Fault, Form, kind
from sparring.checks.gold import ANSWER_IS, WRONG, InContext
from sparring.checks.inert import inert_sympy
from sparring.checks.numbers import QUALIFIER
from sparring.checks.once import once
from sparring.checks.sense.vocabulary import listed
from sparring.checks.text import Text
from sparring.checks.units import leading_unit

_UNREAD = Fault("the answer needs to be one mathematical expression, in LaTeX or plain notation", unread=True)
_SIGNS = str.maketrans(
    {"²": "^2", "³": "^3", "−": "-", "°": r"^\circ", "≈": r"\approx ", "∞": r"\infty ", "∪": r"\cup ", "±": r"\pm "}
    | {"×": r"\times ", "·": r"\cdot "}
)
_TO_LATEX = [
    (re.compile(plain), latex)
    for plain, latex in (
        (r"\\?\$|(?<!\\)\\[()\[\]]|\\boxed|\.$", ""),
        (r"^\*\*(.+)\*\*$", r"\1"),
        (r"(?<!\\)\\[,;: ]|~|\\q?quad\b", " "),
        (r"\*\*", "^"),
        (r"^\\?\{ ?((?:\\left)?[(\[].*[)\]]) ?\\?\}$", r"\1"),  # a set of points is their list
        (r"(?:√|(?<![\\a-z])sqrt)\(((?:[^()]|\([^()]*\))*)\)", r"\\sqrt{\1}"),
        (r"√([\d.]+|\w)", r"\\sqrt{\1}"),
        (r"(?<![\\a-zA-Z])(pi|sin|cos|tan|cot|ln|log|exp)\b", r"\\\1 "),
        (r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]?\d+)\b(?<![-+]\d)", r"\1 \\times 10^{\2}"),
    )
]
_TEXT = r"\\(?:text[a-z]*|mbox|mathrm) ?\{"
_WORDS = re.compile(rf"{_TEXT}([^{{}}]*)|(?<![\\a-zA-Z])([a-zA-Z'’]{{2,}})")
_LEAD_IN = re.compile(r"[A-Z][a-z]+(?: [a-zA-Z]+)* (?:is|are):? ")
_UNIT = re.compile(rf"(?<=\S)(?:\s*{_TEXT}(?=[^{{}}]*\w\w| )[^{{}}]*\}}|(?: [a-z]{{2,}})+)(?:\^\{{?[23]\}}?)?$")
_RESTATED = re.compile(r"(.*[^-+*/=,\s])(?:\s*\\approx(?: ?[-\d.]+)| \(((?:\\approx|about)? *[-\d.]+\\?%?)\))")
_NAME = re.compile(r"\s*\\?[a-zA-Z]+'*(?:_?\{[\w\\ ]+\}|_\w+)?(?:\([\w, ]+\))?\s*")  # y, f(x), a_n
_BASE = re.compile(r"(?<=\d)_\{?(\d+)\}?$")
# The same value looks different with and without one of these.
_NOTATIONS = [
    re.compile(sign) for sign in (r"%|percent", r"\\circ|degree", r"\\log(?! *_)", r"illion|thousand", r"\\approx")
]
_ORDERED = re.compile(r"\b(?:order(?:ed)?|sort(?:ed)?|respectively|sequence|arrange)\b", re.IGNORECASE)
_LONGEST_EXPRESSION = 5000
_PRECISION = 1e-5  # relative, so that 0.333333 is a third
_ROUNDING = 0.02  # a decimal this near may be the right answer, rounded


class _Written(NamedTuple):
    latex: str
    unit: str


@kind
class Maths(InContext, frozen=True):
    """The answer equals the gold expression."""

    form = Form.NUMBER

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        _expression("1")

    def faults(self, text: Text) -> Iterator[Fault]:
        if _squeezed(text.raw) == _squeezed(self.gold):
            return
        answer = _unboxed(ANSWER_IS.sub("", text.raw)) if len(text.raw) <= _LONGEST_EXPRESSION else ""
        # "or" joins the roots of an equation, or else gives one answer in two forms, which must both be right.
        forms = [answer] if self._has_parts else answer.split(" or ", 2)
        with inert_sympy():
            faults = [
                _UNREAD if not form or self._is_hedged(form) else self._fault(_written(form, self._wanted.latex))
                for form in forms
            ]
        if fault := next(filter(None, faults), None):
            yield fault if len(forms) == 1 else _UNREAD

    @property
    def _has_parts(self) -> bool:
        return bool(re.search(r",|\b(?:and|or)\b|\\pm|\\cup", self.gold))

    @once
    def _wanted(self) -> _Written:
        gold = _written(self.gold, self.gold)
        name, _, value = gold.latex.partition("=")
        is_label = "_" in name and _NAME.fullmatch(name) and value and not re.search("[=,]", value)  # m_{\max} = 2n
        return gold._replace(latex=value.strip()) if is_label else gold

    def _is_hedged(self, answer: str) -> bool:
        """A unit is dropped before comparing, but not a word such as "million" or "or less"."""
        excused = f"{self.gold} or" if self._has_parts else self.gold
        found = (marked or plain for marked, plain in _WORDS.findall(_latex(answer)))
        words = " ".join(word for word in found if word.strip() not in excused)
        return bool(QUALIFIER.search(words)) or "\\fbox" in answer or answer.find("}") < answer.find("{")

    def _fault(self, answer: _Written) -> Fault | None:
        gold, claims = self._wanted.latex, self._claims(answer.latex)
        agreed = [self._equals(claim) for claim in claims]
        if not all(agreed):
            return WRONG if not any(agreed) and _differs(self._wanted, answer._replace(latex=claims[-1])) else _UNREAD
        if len({base[1] for side in (gold, answer.latex) if (base := _BASE.search(side))}) > 1:
            return _UNREAD  # math-verify ignores a number's base
        if self._is_echo(answer.latex) or self._is_reordered(answer.latex):
            return _UNREAD
        unit = leading_unit(answer.unit)
        return unit_fault(unit, leading_unit(self._wanted.unit), self.question, set()) if unit else None

    def _claims(self, answer: str) -> list[str]:
        """math-verify reads only the last side of an equation, so it takes 1/3 = 1/2 for a half."""
        gold = self._wanted.latex
        if (
            "=" in gold
            or "," in gold + answer
            or not re.search(r"(?<![<>!])=", answer)
            or re.search(r"\b(or|and)\b", answer)
        ):
            return [answer]
        first, *others = answer.split("=")
        return others if _NAME.fullmatch(first) else [first, *others]

    def _equals(self, answer: str) -> bool:
        gold = self._wanted.latex
        if _squeezed(answer) == _squeezed(gold):
            return True
        if not _verify(_expression(gold), _expression(answer)) or ("\\{" in answer and gold[0] in "(["):
            return False  # the second is a set, given for a point or an interval
        gap = _gap(_expression(gold), _expression(answer))
        return "%" in gold or gap is None or gap <= _PRECISION

    def _is_echo(self, answer: str) -> bool:
        """The expression that the question gave is equal to its own simplest form, and is no answer."""
        given = re.findall(r"\$+([^$]+)\$|\\[(\[](.+?)\\[)\]]", self.question)
        echoes = _squeezed(answer) in (_squeezed(inline or shown) for inline, shown in given)
        return echoes and not re.fullmatch(r"[-\w.]+", answer) and _squeezed(answer) != _squeezed(self._wanted.latex)

    def _is_reordered(self, answer: str) -> bool:
        """math-verify takes a list for a set, which is wrong where the question asks for an order."""
        wanted, given = (_items(_expression(side)) for side in (self._wanted.latex, answer))
        is_asked = _ORDERED.search(self.question) and "any order" not in self.question
        unnamed = "=" not in answer and len(set(re.findall(r"(\w) ?=", self._wanted.latex))) > 1  # 1, 2 for x=1, y=2
        if len(wanted) < 2 or len(given) < 2 or not (is_asked or unnamed):
            return False
        return len(wanted) != len(given) or not all(map(_verify, wanted, given))


def _unboxed(answer: str) -> str:
    """The maths in a sentence such as "The area is $\\boxed{2\\pi}$." Several boxes are the parts of one answer."""
    found = boxes(answer)
    if not found:
        return answer[lead.end() :] if (lead := _LEAD_IN.match(answer)) and not QUALIFIER.search(lead[0]) else answer
    between = " ".join(answer[one.end : other.start] for one, other in pairwise(found))
    before, after = answer[: found[0].start].rpartition("=")[2], answer[found[-1].end :]
    around = " ".join([before, re.sub(r"\b(?:or\b|[a-z] ?=)", "", between), after])
    if QUALIFIER.search(around) or re.search(r"[-\d?^]|\\[a-z]", around):
        return ""
    return (" or " if re.search(r"\bor\b", between) else ", ").join(dict.fromkeys(box.inside for box in found))


def _latex(text: str) -> str:
    text = text.translate(_SIGNS)
    for plain, latex in _TO_LATEX:
        text = plain.sub(latex, text.strip())
    return text.strip()


def _written(text: str, gold: str) -> _Written:
    """Units are parted off here, since math-verify's own rule drops the t of 7t."""
    latex, unit = _latex(text), ""
    if (restated := _RESTATED.fullmatch(latex)) and not _NAME.fullmatch(restated[1]):
        gap = _gap(_expression(restated[1].rpartition("=")[2]), _expression(_decimal(latex[restated.end(1) :])))
        if gap is not None and gap <= _ROUNDING:
            latex = restated[1]
    if (found := _UNIT.search(latex)) and _is_unit(found, gold):
        latex, unit = latex[: found.start()], re.sub(rf"{_TEXT}|[{{}}]", "", found[0])
    return _Written(latex.strip(), unit)


def _is_unit(found: re.Match[str], gold: str) -> bool:
    """Letters outside \\text{} may be variables, like the mg of "2 mg" where the gold has an m and a g."""
    if re.search(r"\\[a-z]+$(?<!pi)(?<!circ)|[-+*/=]$", found.string[: found.start()]):
        return False
    if "\\" in found[0] or any(len(word) > 2 and word in listed() for word in found[0].split()):
        return True
    return bool(leading_unit(found[0])) and not set(found[0].strip()) <= set(re.sub(r"\\[a-z]+", "", gold))


def _decimal(text: str) -> str:
    return "".join(re.findall(r"[-\d.%]", text)).replace("%", "/100")


def _squeezed(text: str) -> str:
    return re.sub(r"\\left|\\right|(?<=\\)[dt](?=frac)|(?<!\d)\s|\s(?!\d)|\$", "", text)


def _differs(right: _Written, other: _Written) -> bool:
    """Whether two unequal texts were both understood, in the same terms, so that the answer is wrong."""
    gold, answer = right.latex, other.latex
    wanted, given = _expression(gold), _expression(answer)
    if wanted is None or given is None or _BASE.findall(gold) != _BASE.findall(answer):
        return False
    if any(bool(sign.search("".join(right))) != bool(sign.search("".join(other))) for sign in _NOTATIONS):
        return False
    if (last := re.search(r"(?<=[\d} ])[a-z]+$", gold)) and leading_unit(last[0]) and not given.free_symbols:
        return False  # the m of 5m may be metres
    if getattr(wanted, "is_Interval", False) and re.search(r"[<>≤≥]|\\[lg]eq?(?![a-z])", answer):
        return len(given.free_symbols) == 1
    if not _unknowns(given) <= wanted.free_symbols or _is_matrix(wanted) != _is_matrix(given):
        return False  # words, another name for a variable, or a vector written as a point
    gap = _gap(wanted, given)
    return gap is None or gap > _ROUNDING or not re.search(r"\.\d", gold + answer)


def _unknowns(value: Any) -> set[Any]:
    """Its symbols, less those that only name it, as in x = 2."""
    parts = (part.rhs if getattr(part, "is_Equality", False) and part.lhs.is_Symbol else part for part in _items(value))
    return {symbol for part in parts for symbol in part.free_symbols}


def _is_matrix(value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False))


def _items(value: Any) -> list[Any]:
    """The items of a list, as they were written."""
    return list(getattr(value, "_unsorted_args", [value])) if getattr(value, "is_FiniteSet", False) else [value]


def _gap(gold: Any, given: Any) -> float | None:
    """How far apart two numbers are, as a share of the first. To math-verify, all small numbers are equal."""
    values = [getattr(side, "rhs", side) for side in (gold, given)]
    if not all(getattr(value, "is_number", False) for value in values):
        return None
    wanted, stated = (value.doit().evalf(30, chop=False) for value in values)
    if not (wanted.is_finite and wanted.is_comparable and stated.is_comparable):
        return None
    return float(abs(stated - wanted) / (abs(wanted) or 1))


def _verify(gold: Any, given: Any) -> bool:
    from math_verify import verify

    if gold is None or given is None:
        return False
    return bool(verify(gold, given, allow_set_relation_comp=True, timeout_seconds=None))


def _expression(latex: str) -> Any:
    """math-verify's own time limit is off: it would call a slow answer wrong, where the worker's calls it an error."""
    from math_verify import LatexExtractionConfig, LatexNormalizationConfig, parse

    logging.getLogger("math_verify").setLevel(logging.CRITICAL)
    config = LatexExtractionConfig(normalization_config=LatexNormalizationConfig(malformed_operators=True, nits=True))
    # With the whole answer boxed, math-verify cannot pick one right number out of a hedge.
    found = parse(f"\\boxed{{{latex}}}", [config], "no_fallback", "first_match", parsing_timeout=None)
    return found[0] if found else None
