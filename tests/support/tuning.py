"""Stand-in models whose accuracy depends on their prompts, and a way to optimise against them."""

import json
import re
from collections import Counter

from sparring.api.config import compose
from sparring.api.optimize import optimize
from sparring.api.optimize_settings import OptimizeSettings
from tests.support.rig import APPROVAL, OBJECTION, answer

HINT = "Always name the river."
SMALL = {
    "bootstrap": ["optimizer.demonstrations=2"],
    "mipro": ["optimizer.candidates=3", "optimizer.trials=3", "optimizer.demonstrations=2"],
    "simba": ["optimizer.candidates=2", "optimizer.steps=2", "optimizer.batch=4"],
    "copro": ["optimizer.candidates=2", "optimizer.steps=2"],
    "gepa": ["optimizer.debates=24", "optimizer.batch=2"],
}


def is_writer(call):
    return "haiku" in call.model


def is_critic(call):
    return call.dialect == "openai"


def task_of(call):
    """The number of the task at hand. Demonstrations come before it."""
    return int(re.findall(r"Task (\d+)", "".join(text for _, text in call.messages))[-1])


def replies_shown(call):
    """Those of its demonstrations."""
    heard = [text for role, text in call.messages if role == "user"]
    opening = max(place for place, text in enumerate(heard) if "Task " in text)
    return [text for role, text in call.messages[: 2 * opening] if role == "assistant"]


class World:
    """The proposer is right on every third task, and on all of them given the hint or a demonstration.

    No two replies are alike, as with a real model: a reply that was bought again would change what follows.
    """

    def __init__(self, *, repeats_itself=False):
        self.replies = 0
        self.step = not repeats_itself

    def __call__(self, call):
        if is_writer(call):
            return self.write(call)
        if is_critic(call):
            return APPROVAL if "The river" in call.messages[-1][1] else OBJECTION
        return self.propose(call, HINT in call.system or bool(replies_shown(call)) or task_of(call) % 3 == 0)

    def propose(self, call, is_right):
        self.replies += self.step
        return answer(f"The {'river' if is_right else 'stream'} runs past mill {task_of(call)} on day {self.replies}.")

    def write(self, call):
        self.replies += self.step
        asked = call.messages[-1][1]
        text = f"Put the answer between <answer> and </answer> & stop. {HINT} Draft {self.replies}."
        advice = json.dumps(dict.fromkeys(sorted(set(re.findall(r"\w+_seat", asked))), text))
        outputs = re.findall(r"`\[\[ ## (\w+) ## \]\]`", asked)
        return "\n\n".join(f"[[ ## {name} ## ]]\n{advice if name == 'module_advice' else text}" for name in outputs)


class Moody(World):
    """Unaided, the proposer is right by chance, so that samples of one seed differ."""

    def __init__(self):
        super().__init__()
        self.tries = Counter()

    def __call__(self, call):
        if is_writer(call) or is_critic(call) or HINT in call.system or replies_shown(call):
            return super().__call__(call)
        self.tries[task := task_of(call)] += 1
        return self.propose(call, (task + self.tries[task]) % 3 == 0)


def overrides(name, *more):
    usual = [f"optimizer={name}", *SMALL[name], "writer=haiku", "seeds.tuning=8", "seeds.held_out=12"]
    usual += ["protocol.max_turns=2", "concurrency=4"]
    given = {override.split("=")[0] for override in more}
    return [*(override for override in usual if override.split("=")[0] not in given), *more]


def tune(rig, name, *more):
    return optimize(compose("optimize", rig.overrides(*overrides(name, *more)), OptimizeSettings), rig.listener)
