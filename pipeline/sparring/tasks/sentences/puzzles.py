"""Draw a puzzle: pick a recipe, pick a sentence, and read the recipe's constraints off it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate
from random import Random
from typing import NamedTuple

from sparring.tasks.sentences.constraints import PATTERNS, Constraint
from sparring.tasks.sentences.recipes import Recipe, recipes_for
from sparring.tasks.sentences.witnesses import Check, Scene, Witness, patterned, scenes
from sparring.tasks.settings import Difficulty, Tier

# Their lists are fixed by stored runs. Later ones hold each set of checks once, and keep to their recipes' weights.
FIRST_TIERS = ("easy", "medium", "hard")
_FULLNESS = {"easy": 0.6, "medium": 0.7, "hard": 0.95, "expert": 0.95}  # exact counts get harder with length
_FULLNESS_IN_A_PASSAGE = 0.6
_TRIES = 30


class Puzzle(NamedTuple):
    """Some rules, with a text that meets them."""

    topic: str
    checks: list[Check]
    witness: str  # one answer; never part of a seed
    sentences: int = 1
    recipe: str = ""


class Puzzles:
    """Draws puzzles of one difficulty."""

    def __init__(self, difficulty: Difficulty, kinds: list[str] | None) -> None:
        self.recipes: dict[str, tuple[Tier, Recipe]] = {}
        numbers: Counter[str] = Counter()
        for tier, recipe in recipes_for(difficulty, kinds):
            numbers[tier] += 1
            self.recipes[f"{tier}-{numbers[tier]}"] = tier, recipe
        self._tries = 1 if difficulty in FIRST_TIERS else _TRIES
        self.weigh({name: recipe.weight for name, (_, recipe) in self.recipes.items()})

    def weigh(self, weights: Mapping[str, float]) -> None:
        """How often each recipe is drawn from now on."""
        self._names = list(self.recipes)
        self._weights = list(accumulate(weights.get(name, 0) for name in self._names))

    def draw(self, rng: Random) -> Puzzle:
        while True:
            (name,) = rng.choices(self._names, cum_weights=self._weights)
            tier, recipe = self.recipes[name]
            for _ in range(self._tries):
                if puzzle := _passage(recipe, rng) if recipe.sentences > 1 else _sentence(tier, recipe, rng):
                    return puzzle._replace(recipe=name)


def _sentence(tier: Tier, recipe: Recipe, rng: Random) -> Puzzle | None:
    constraints = [rng.choice(slot) for slot in recipe.slots]
    scene = rng.choice(scenes())
    if recipe.pattern:
        topic, text = rng.choice(patterned()[tier, recipe.pattern])
        witness = Witness(scene.topic if recipe.any_topic else topic, text)
        constraints.insert(0, PATTERNS[recipe.pattern])
    else:
        witness = scene.witness(_FULLNESS[tier], rng)
    checks = _read(constraints, witness, rng)
    return None if checks is None else Puzzle(witness.topic, checks, witness.text)


def _passage(recipe: Recipe, rng: Random) -> Puzzle | None:
    scene = rng.choice(scenes())
    parts: list[tuple[str, list[Check]]] = []
    if recipe.pattern:
        topic, text = rng.choice(patterned()["hard", recipe.pattern])
        on_topic = [each for each in scenes() if each.topic == topic]
        checks = _read([PATTERNS[recipe.pattern], *map(rng.choice, recipe.with_pattern)], Witness(topic, text), rng)
        if not (on_topic and checks):
            return None
        parts.append((text, checks))
        (scene,) = on_topic
    for hand in scene.dealt(recipe.sentences - len(parts), rng):
        if (part := _part(hand, recipe, rng)) is None:
            return None
        parts.append(part)
    rng.shuffle(parts)
    witness = Witness(scene.topic, " ".join(text for text, _ in parts), scene.related)
    whole = _read([rng.choice(slot) for slot in recipe.slots], witness, rng)
    if whole is None:
        return None
    each = [
        {"kind": "sentence_at", "position": n, "checks": checks} for n, (_, checks) in enumerate(parts, 1) if checks
    ]
    return Puzzle(scene.topic, each + whole, witness.text, recipe.sentences)


def _part(scene: Scene, recipe: Recipe, rng: Random) -> tuple[str, list[Check]] | None:
    """One sentence of a passage, with its own rules."""
    for _ in range(_TRIES):
        witness = scene.witness(_FULLNESS_IN_A_PASSAGE, rng)
        if (checks := _read([rng.choice(slot) for slot in recipe.each], witness, rng)) is not None:
            return witness.text, checks
    return None


def _read(constraints: Iterable[Constraint], witness: Witness, rng: Random) -> list[Check] | None:
    checks: list[Check] = []
    for constraint in constraints:
        check = constraint.read(witness, rng)
        if check is None or check in checks:
            return None
        checks.append(check)
    return _in_reading_order(checks)


def _in_reading_order(checks: list[Check]) -> list[Check]:
    """Fixed words are asked for from first to last."""
    placed = [check for check in checks if check["kind"] == "word_at"]
    ordered = iter(sorted(placed, key=lambda check: (check["position"] < 0, check["position"])))
    return [next(ordered) if check["kind"] == "word_at" else check for check in checks]
