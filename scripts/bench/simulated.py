"""A simulated proposer and critic for generated sentences. docs/measurements.md states the model in words.

It knows nothing of tiers or recipes: it reads a seed's checks, and answers with the generator's own sentence.
"""

import math
import re
from collections import Counter
from random import Random
from statistics import mean
from typing import Any

from sparring.checks import Grader
from sparring.checks.base import parse
from sparring.records import Seed
from tests.support.rig import is_critic, is_probe
from tests.support.standin import Answer, Call

PASS_RATE_ON_HARD = 0.9
KIND_SPREAD = 0.5  # of the logarithm of a kind's weight
FEEDBACK_ODDS, REPEATS = 2, 0.1
CATCHES, FALSE_ALARMS, GIVES_WAY = 0.8, 0.05, 0.2
THINKING_TOKENS = 600  # on the average hard seed
_TASK = re.compile(r"The task:\n(.*?)\n\nNames for its rules", re.DOTALL)
_ANSWER = re.compile(r"<answer>(.*?)</answer>", re.DOTALL)
_FILLERS = ("very", "quite", "just", "still", "really", "almost", "rather", "simply", "often", "nearly")


def rules_of(seed: Seed) -> list[dict[str, Any]]:
    return [rule for check in seed.checks[:-1] for rule in check.get("checks", [check])]


def load_of(seed: Seed) -> float:
    """A rule about letters counts double, and each kind has a random weight of its own."""
    return sum(
        (1 + parse(rule).about_letters) * Random(rule["kind"]).lognormvariate(0, KIND_SPREAD) for rule in rules_of(seed)
    )


class Simulated:
    """The odds of failing grow as the load to the power `steepness`, and the thinking as the load to `effort`."""

    def __init__(self, known: dict[str, tuple[Seed, str]], hard: list[Seed], steepness: float, effort: float) -> None:
        self._known, self._steepness, self._effort = known, steepness, effort
        self._grader, self._asked = Grader(), Counter[str]()
        loads = list(map(load_of, hard))
        self._usual_effort = mean(load**effort for load in loads)
        low, high = 1.0, 1000.0
        for _ in range(30):
            self._half = math.sqrt(low * high)
            is_weak = mean(1 / (1 + self._odds(load)) for load in loads) < PASS_RATE_ON_HARD
            low, high = (self._half, high) if is_weak else (low, self._half)

    def __call__(self, call: Call) -> Answer:
        if is_probe(call):
            return Answer("OK")
        heard = repr(call.messages)
        self._asked[heard] += 1
        rng, opening = Random(f"{self._asked[heard]}{heard}"), call.messages[0][1]
        task = _TASK.search(opening)
        seed, witness = self._known[task[1] if task and is_critic(call) else opening]
        load = load_of(seed)
        text = self._review(seed, call, rng) if is_critic(call) else self._propose(seed, witness, load, call, rng)
        tokens = THINKING_TOKENS * load**self._effort / self._usual_effort / (2 if is_critic(call) else 1)
        return Answer(text, thinking="x" * int(4 * tokens))

    def _odds(self, load: float) -> float:
        return float((load / self._half) ** self._steepness)

    def _propose(self, seed: Seed, witness: str, load: float, call: Call, rng: Random) -> str:
        last = _ANSWER.findall(call.messages[-2][1])[-1] if len(call.messages) > 1 else None
        if last == witness:
            answer = self._wrong(seed, witness, rng) if rng.random() < GIVES_WAY else witness
        elif last and rng.random() < REPEATS:
            answer = last
        else:
            passes = rng.random() < 1 / (1 + self._odds(load) / (FEEDBACK_ODDS if last else 1))
            answer = witness if passes else self._wrong(seed, witness, rng)
        solution = f"{_working(seed, answer)}\n\n<answer>{answer}</answer>"
        return f"I have checked what you say.\n\n<solution>\n{solution}\n</solution>" if last else solution

    def _wrong(self, seed: Seed, witness: str, rng: Random) -> str:
        """Words are replaced until a check fails."""
        words = witness.split()
        while True:
            place = rng.randrange(len(words))
            words[place] = re.sub(r"\w+", rng.choice(_FILLERS), words[place])
            words.insert(rng.randrange(1, len(words)), rng.choice(_FILLERS))
            if self._findings(seed, " ".join(words)):
                return " ".join(words)

    def _findings(self, seed: Seed, answer: str) -> tuple[str, ...]:
        verdict = self._grader.grade(seed, f"<answer>{answer}</answer>")[1]
        return verdict.findings if verdict else ()

    def _review(self, seed: Seed, call: Call, rng: Random) -> str:
        answer = _ANSWER.findall(call.messages[-1][1])[-1]
        faults = ((check, self._findings(Seed("", seed.prompt, [check]), answer)) for check in seed.checks)
        fault = next(((check["kind"], found[0]) for check, found in faults if found), None)
        if rng.random() >= (CATCHES if fault else FALSE_ALARMS):
            return f"{_working(seed, answer)}\nFINISHED"
        kind, finding = fault or (seed.checks[0]["kind"], "the answer does not meet this rule")
        return f'{_working(seed, answer)}\n\n<finding constraint="{kind}"></finding> I find that {finding}.\nREVISE'


def _working(seed: Seed, answer: str) -> str:
    """It grows with the answer and with the rules."""
    spelled = ", ".join("-".join(word) for word in re.findall(r"\w+", answer))
    checked = "I went through the words above for the next rule of the task.\n" * len(rules_of(seed))
    return f"Spelled out: {spelled}.\n{checked}".strip()
