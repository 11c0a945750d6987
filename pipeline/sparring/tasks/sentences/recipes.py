"""Which constraints go together at each difficulty, and how often.

Stored runs draw their seeds again on resume, so a released tier's recipes and their order must never change.
"""

import math
from typing import NamedTuple

from sparring.records import SparringError
from sparring.tasks.sentences import constraints as c
from sparring.tasks.sentences.constraints import Constraint
from sparring.tasks.settings import Difficulty, Tier

Slot = tuple[Constraint, ...]  # one of these is drawn


class Recipe(NamedTuple):
    """Which rules a generated seed combines."""

    weight: float
    slots: tuple[Slot, ...]
    pattern: str | None = None  # the kind of rule that its witness was written for; None takes a scene
    sentences: int = 1  # in a passage, `slots` apply to the whole, and one sentence follows the pattern
    each: tuple[Slot, ...] = ()  # drawn anew for each other sentence of a passage
    with_pattern: tuple[Slot, ...] = ()  # for the sentence that follows it

    @property
    def any_topic(self) -> bool:
        """A bare pattern takes nothing from its witness's subject."""
        return self.pattern is not None and all(slot == _LONG for slot in self.slots)


def _scene(weight: float, *slots: Slot) -> Recipe:
    return Recipe(weight, slots)


def _pattern(weight: float, kind: str, *slots: Slot) -> Recipe:
    return Recipe(weight, slots, kind)


def _passage(weight: float, sentences: int, each: tuple[Slot, ...], *whole: Slot, pattern: str | None = None) -> Recipe:
    may_be_short = pattern in (*_ANY_LENGTH, "univocalic")
    return Recipe(weight, whole, pattern, sentences, each, (_LONG,) if may_be_short else ())


_WORD = (c.includes(1),)
_WORDS = (c.includes(1), c.includes(2))
_MANY_WORDS = (c.includes(2), c.includes(3), c.in_order)
_BAN = (c.excludes(1), c.excludes(2))
_FIRST = (c.first_word,)
_LAST = (c.last_word,)
_INNER = (c.inner_word,)
_PLACED = (c.inner_word, c.inner_word, c.last_word)
_LOOSE = (c.at_most_words, c.at_most_words, c.word_range)
_LONG = (c.at_least_words,)
_EXACT = (c.exact_words,)
_SIZED = (c.exact_words, c.character_range)
_SPELLED = (c.exact_characters, c.exact_letters)
_TALLY = (c.letter_tally,)
_DETAIL = (c.one_letter, c.one_length)
_MILD_RULE = (c.lipogram(1), c.short_words, c.long_words, c.no_repeats, c.excludes(3))
_HARD_RULE = (c.lipogram(2), c.lipogram(3), c.short_words, c.letter_tally)

_SIZE = (c.exact_words, c.character_range, c.exact_letters)
_NAMED = (c.first_word, c.last_word, c.inner_word, c.inner_word, c.includes(2), c.in_order)
_AVOIDED = (c.lipogram(1), c.lipogram(2), c.lipogram(3), c.short_words)
_LETTERS = (*_AVOIDED, *_DETAIL, c.letter_tally)
_THROUGHOUT = (c.no_repeats, c.excludes(2), c.letter_tally)
_NO_TOTAL = (_NAMED, _DETAIL, _AVOIDED, _TALLY)
_STACKED = (_EXACT, _SPELLED, _NAMED, _AVOIDED, _TALLY)

_RULES_A_PATTERN = 3
_SET_LENGTH = ("word_ladder", "pi_words", "acrostic")
_ANY_LENGTH = ("alliteration", "alphabetical", "word_chain", "each_word_contains")

RECIPES: dict[Tier, list[Recipe]] = {
    "easy": [
        _scene(3, _WORDS),
        _scene(1, _FIRST + _LAST + _LOOSE),
        _scene(5, _WORDS, _LOOSE),
        _scene(2, _WORDS, _BAN),
        _scene(2, _FIRST, _WORDS + _LOOSE),
        _scene(2, _WORDS, _BAN, _LOOSE),
        _pattern(0, "word_ladder"),  # past a small model: only for those who ask for it by kind
    ],
    "medium": [
        _scene(4, _SIZED, _MANY_WORDS),
        _scene(4, _EXACT, _PLACED),
        _scene(3, _FIRST, _LAST, _SIZED),
        _scene(4, _LONG, _WORDS, _MILD_RULE),
        _scene(4, _SIZED, _WORDS, _BAN + _DETAIL),
        _scene(3, _SIZED, _PLACED, _MILD_RULE),
        _pattern(2, "word_ladder"),
        _pattern(1, "acrostic"),
        *(_pattern(0.5, kind, _LONG) for kind in _ANY_LENGTH),
    ],
    "hard": [
        _scene(6, _EXACT, _SPELLED, _INNER, _PLACED),
        _scene(6, _EXACT, _SPELLED, _PLACED, _HARD_RULE),
        _scene(4, _EXACT, _PLACED, (c.lipogram(2), c.lipogram(3)), _TALLY),
        _scene(4, _SPELLED, _MANY_WORDS, _DETAIL, _HARD_RULE),
        _scene(3, _SPELLED, _WORDS, _TALLY),
        _scene(3, (c.every_length,), (c.lipogram(1), c.lipogram(2), c.letter_tally)),
        _pattern(4, "word_ladder"),
        _pattern(1, "pi_words"),
        *(_pattern(0.5, kind, _WORD, (c.lipogram(1), c.letter_tally)) for kind in _SET_LENGTH),
        *(_pattern(0.5, kind, _LONG) for kind in (*_ANY_LENGTH, "lipogram")),
        *(
            _pattern(0.5, kind, _EXACT, _PLACED, (*_SPELLED, c.letter_tally))
            for kind in (*_ANY_LENGTH, "lipogram", "pangram", "univocalic")
        ),
    ],
    "expert": [
        _scene(3, _MANY_WORDS, _INNER, _DETAIL, _AVOIDED, _TALLY, (c.no_repeats,)),
        _scene(2, _EXACT, _SPELLED, _INNER, _PLACED, _AVOIDED, _TALLY),
        _passage(3, 2, (_NAMED, _LETTERS), _THROUGHOUT),
        _passage(3, 3, (_NAMED, _LETTERS), _THROUGHOUT),
        _passage(3, 2, (_SIZE, _NAMED, _LETTERS), _THROUGHOUT),
        _passage(4, 2, _NO_TOTAL, (c.no_repeats, c.excludes(2))),
        _passage(3, 3, (_SIZE, _NAMED, _LETTERS), _THROUGHOUT),
        _passage(3, 2, _STACKED, _THROUGHOUT),
        _passage(4, 3, _NO_TOTAL, _THROUGHOUT),
        _passage(2, 3, _STACKED, _THROUGHOUT),
        _passage(2, 2, (*_STACKED, _DETAIL), _TALLY, (c.no_repeats, c.excludes(2))),
        _passage(1, 3, (*_STACKED, _DETAIL), _TALLY, (c.no_repeats, c.excludes(2))),
        *(
            _passage(0.5, sentences, _NO_TOTAL, _TALLY, pattern=kind)
            for sentences in (2, 3)
            for kind in (*_SET_LENGTH, *_ANY_LENGTH, "pangram", "univocalic")
        ),
    ],
}
_NEAREST: dict[Tier, tuple[Tier, ...]] = {
    "easy": ("easy", "medium", "hard"),
    "medium": ("medium", "hard", "easy"),
    "hard": ("hard", "medium", "easy"),
    "expert": ("expert", "hard", "medium", "easy"),
}


def recipes_for(difficulty: Difficulty, kinds: list[str] | None) -> list[tuple[Tier, Recipe]]:
    """The recipes to draw from. A kind that this difficulty lacks is borrowed from the nearest that has it."""
    if difficulty == "auto":
        return list(dict.fromkeys(each for tier in RECIPES for each in recipes_for(tier, kinds)))
    if kinds is None:
        return [(difficulty, recipe) for recipe in RECIPES[difficulty]]
    chosen: list[tuple[Tier, Recipe]] = []
    lacking = set(kinds)
    for level in _NEAREST[difficulty]:
        narrowed = (_narrowed(recipe, kinds) for recipe in RECIPES[level] if recipe.pattern in (None, *kinds))
        useful = [recipe for recipe in narrowed if _kinds_in(recipe) & lacking]
        chosen += [(level, recipe) for recipe in useful]
        lacking.difference_update(*map(_kinds_in, useful))
    if lacking:
        raise SparringError(f"task.kinds: {min(lacking)!r} is not generated. Choose from {', '.join(KINDS)}.")
    return chosen


def rank_of(tier: Tier, recipe: Recipe) -> float:
    """How hard it is expected to be: 0 for easy, 2 for hard, and past that 1 more for each doubling of the rules."""
    if tier != "expert":
        return list(RECIPES).index(tier)
    free = recipe.sentences - bool(recipe.pattern)
    rules = len(recipe.slots) + free * len(recipe.each) + _RULES_A_PATTERN * bool(recipe.pattern)
    return math.log2(max(rules, 1))


def _narrowed(recipe: Recipe, kinds: list[str]) -> Recipe:
    def kept(slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
        return tuple(filter(None, (tuple(rule for rule in slot if rule.kind in kinds) for slot in slots)))

    return recipe._replace(
        weight=recipe.weight or 1,
        slots=kept(recipe.slots),
        each=kept(recipe.each),
        with_pattern=kept(recipe.with_pattern),
    )


def _kinds_in(recipe: Recipe) -> set[str]:
    kinds = {constraint.kind for slot in recipe.slots + recipe.each for constraint in slot}
    return kinds | {recipe.pattern} if recipe.pattern else kinds


KINDS = sorted({kind for recipes in RECIPES.values() for recipe in recipes for kind in _kinds_in(recipe)})
