"""`task.difficulty=auto`: which recipes to draw, so that the proposer's first try passes about half the time."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import product

from sparring.records import Transcript
from sparring.tasks.sentences.recipes import Recipe, rank_of
from sparring.tasks.settings import Tier

Weights = dict[str, float]  # by the name of a recipe

_FOCUS = 10  # a recipe that is worth a fifth less than another is drawn a tenth as often
_COST_POWER = 0.5  # in `make bench-steering`, 1 gave up too many failures and 0 paid too much for them
_OUTPUT_PRICE = 5  # in input tokens, as most providers charge
# A proposer is taken to pass less often as the rank rises, along a logistic curve with one of these slopes and middles.
_SLOPES = (0.5, 1, 1.5, 2.5, 4)
_MIDDLES = [quarter / 4 for quarter in range(-8, 29)]
_USUAL_MIDDLE, _MIDDLE_SPREAD = 3.0, 1.75
_TRIES_THE_CURVE_IS_WORTH = 6  # a recipe's own record outweighs the curve after so many
_UNSTEERED = 0.02  # so that there are new puzzles even when the best recipes have few


def weights_after(debates: Iterable[Transcript], recipes: Mapping[str, tuple[Tier, Recipe]]) -> Weights:
    """Each curve votes for the recipes that it finds worth most, as strongly as it explains the first tries so far.

    A recipe's worth is the chance that of two tries one passes and one fails, which is greatest where half pass. It is
    less where a try costs more. With few tries many curves fit, so the weights start spread out.
    """
    ranks = {name: rank_of(*each) for name, each in recipes.items()}
    tries: Counter[str] = Counter()
    passes: Counter[str] = Counter()
    log_costs = []
    for debate in debates:
        first = debate.first_proposal
        if first is not None and first.passed is not None:
            name = debate.read_seed().columns["recipe"]
            tries[name] += 1
            passes[name] += first.passed
            cost = first.usage.input_tokens + _OUTPUT_PRICE * first.usage.output_tokens
            log_costs.append((ranks[name], math.log1p(cost)))
    usual = _shares({name: recipe.weight for name, (_, recipe) in recipes.items()})
    growth = _growth(log_costs)
    costs = {name: math.exp(_COST_POWER * growth * rank) for name, rank in ranks.items()}
    fits, votes = [], []
    for slope, middle in product(_SLOPES, _MIDDLES):
        curve = {name: 0.01 + 0.98 / (1 + math.exp(slope * (rank - middle))) for name, rank in ranks.items()}
        fit = sum(passes[n] * math.log(p) + (tries[n] - passes[n]) * math.log(1 - p) for n, p in curve.items())
        fits.append(fit - ((middle - _USUAL_MIDDLE) / _MIDDLE_SPREAD) ** 2 / 2)
        rates = {
            name: (passes[name] + _TRIES_THE_CURVE_IS_WORTH * rate) / (tries[name] + _TRIES_THE_CURVE_IS_WORTH)
            for name, rate in curve.items()
        }
        votes.append(_shares({n: usual[n] * (p * (1 - p) / costs[n]) ** _FOCUS for n, p in rates.items()}))
    best = max(fits)
    beliefs = [math.exp(fit - best) for fit in fits]
    steered = _shares({n: sum(belief * vote[n] for belief, vote in zip(beliefs, votes, strict=True)) for n in recipes})
    return {name: round((1 - _UNSTEERED) * steered[name] + _UNSTEERED * usual[name], 6) for name in recipes}


def _growth(log_costs: list[tuple[float, float]]) -> float:
    """The slope of a line through these ranks and log costs. It stays level until tries at several ranks tilt it.

    Within a rank the cheap recipes are also the easy ones, so a recipe's own costs would mislead.
    """
    usual = sum(rank for rank, _ in log_costs) / max(len(log_costs), 1)
    return sum((rank - usual) * cost for rank, cost in log_costs) / (1 + sum((r - usual) ** 2 for r, _ in log_costs))


def _shares(weights: Weights) -> Weights:
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
