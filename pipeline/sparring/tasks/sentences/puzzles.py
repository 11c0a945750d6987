"""Draw a puzzle: pick a recipe, pick a sentence, and read the recipe's constraints off it."""

from itertools import accumulate
from random import Random
from typing import NamedTuple

from sparring.tasks.sentences.constraints import PATTERNS
from sparring.tasks.sentences.recipes import Recipe, recipes_for
from sparring.tasks.sentences.witnesses import Check, Witness, patterned, scenes
from sparring.tasks.settings import Difficulty

_FULLNESS = {"easy": 0.6, "medium": 0.7, "hard": 0.95}  # exact counts get harder with length


class Puzzle(NamedTuple):
    """Some rules, with a sentence that meets them."""

    topic: str
    checks: list[Check]
    witness: str  # one answer; never part of a seed


class Puzzles:
    """Draws puzzles of one difficulty."""

    def __init__(self, difficulty: Difficulty, kinds: list[str] | None) -> None:
        self._recipes = recipes_for(difficulty, kinds)
        self._weights = list(accumulate(recipe.weight for _, recipe in self._recipes))

    def draw(self, rng: Random) -> Puzzle:
        while True:
            ((level, recipe),) = rng.choices(self._recipes, cum_weights=self._weights)
            if puzzle := _attempt(level, recipe, rng):
                return puzzle


def _attempt(level: Difficulty, recipe: Recipe, rng: Random) -> Puzzle | None:
    constraints = [rng.choice(slot) for slot in recipe.slots]
    scene = rng.choice(scenes())
    if recipe.pattern:
        topic, text = rng.choice(patterned()[level, recipe.pattern])
        witness = Witness(scene.topic if recipe.any_topic else topic, text)
        constraints.insert(0, PATTERNS[recipe.pattern])
    else:
        witness = scene.witness(_FULLNESS[level], rng)
    checks: list[Check] = []
    for constraint in constraints:
        check = constraint.read(witness, rng)
        if check is None or check in checks:
            return None
        checks.append(check)
    return Puzzle(witness.topic, _in_reading_order(checks), witness.text)


def _in_reading_order(checks: list[Check]) -> list[Check]:
    """Fixed words are asked for from first to last."""
    placed = [check for check in checks if check["kind"] == "word_at"]
    ordered = iter(sorted(placed, key=lambda check: (check["position"] < 0, check["position"])))
    return [next(ordered) if check["kind"] == "word_at" else check for check in checks]
