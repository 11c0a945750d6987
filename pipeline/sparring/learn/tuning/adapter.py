"""Between an optimiser and the engine: turns predictors into prompts, and lets through only sound demonstrations."""

import re
import threading
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Self

import dspy

from sparring.checks import answer_form, false_claims, working
from sparring.checks.gold import final_answer
from sparring.checks.segmentation import sentences_and_lines
from sparring.engine.debate.cues import render
from sparring.learn.prompts_file import Demonstration, PromptsFile, TunedPrompt, size_of
from sparring.learn.tuning.rollouts import RolloutRunner
from sparring.learn.tuning.scoring import Parts, is_exemplary, parts_of, why_unscored
from sparring.learn.tuning.seeds import Seeds
from sparring.protocols.prompts import seed_slots, system_text, template_of
from sparring.records import Act, Seed, Transcript, Turn

_UNSCORED_ALLOWED, _UNSCORED_SHARE = 3, 0.1
_SHORTEST_GIVEAWAY = 3  # characters; an instruction has other reasons to hold "B" or "10"


class PromptAdapter:
    """What all the copies of a program share. It is given no held-out seed."""

    def __init__(self, runner: RolloutRunner, seeds: Seeds, roles: Sequence[str], start: PromptsFile) -> None:
        self.runner, self.roles, self.seeds = runner, roles, seeds.tuning
        self.examples = [
            dspy.Example(task=seed.prompt, number=number).with_inputs("task", "number")
            for number, seed in enumerate(self.seeds)
        ]
        self._start, self._answers = start, seeds.answers
        self._seats = runner.session.job.seats
        self._slots: dict[str, dict[str, str]] = {}  # by role; those that all the seeds fill alike
        self._leaks = Leaks(self.seeds)
        self._systems_differ = len({seed.system for seed in self.seeds}) > 1
        self._labelled = {
            (role, number): shown
            for number, (seed, reply) in enumerate(zip(self.seeds, seeds.labels, strict=True))
            for role in roles
            if reply and self._is_all_text(seed) and (shown := self._reworded(role, seed, reply))
        }
        self._exemplary: dict[tuple[str, Demonstration], bool | None] = {}  # for a verdict, whether it approves
        self._played = self._unscored = 0
        self._lock = threading.Lock()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def has_labels(self) -> bool:
        return bool(self._labelled)

    def instruction(self, role: str) -> str:
        """The seat's system prompt as its model gets it, so that the writer meets no slot that it could lose."""
        seat_config, grader = self._seats[role], self.runner.session.grader
        if role not in self._slots:
            first, *others = (seed_slots(seat_config.common, seed, checked=grader.covers(seed)) for seed in self.seeds)
            self._slots[role] = {name: text for name, text in first.items() if all(o[name] == text for o in others)}
        slots = {**self._slots[role], **seat_config.slots}
        text = system_text(seat_config.prompt, Seed("", ""), slots, whole_reply=self._answers[0] == "whole")
        return text or "Reply to what you are told."

    def prompts_of(self, predictors: dict[str, Any]) -> PromptsFile:
        seats = dict(self._start.seats)
        for role, predictor in predictors.items():
            before, original = seats.get(role, TunedPrompt()), self.instruction(role)
            instruction = self._leaks.removed_from(predictor.signature.instructions, original)
            is_new = _words(instruction) != _words(original)
            shown = tuple(dict.fromkeys(filter(None, (self._demonstration(role, demo) for demo in predictor.demos))))
            if is_new or shown:
                kept = instruction if is_new else before.instruction
                seats[role] = TunedPrompt(size_of(self._seats[role]), kept, shown or before.demonstrations)
        return PromptsFile(protocol=self.runner.session.job.rules.name, answers=self._answers, seats=seats)

    def play(self, prompts: PromptsFile, seed: Seed, sample: int) -> tuple[Transcript, Parts | None, list[Turn]]:
        """The debate, its score, and those of its turns that may become demonstrations."""
        (debate,) = self.runner.play(prompts, [(seed, sample)])
        parts = parts_of(debate, self.roles)
        exemplary = [turn for turn in debate.turns if self._is_all_text(seed) and is_exemplary(debate, turn)]
        with self._lock:
            for turn in exemplary:
                side = None if turn.act is Act.PROPOSAL or turn.about is None else debate.turns[turn.about].passed
                self._exemplary[turn.role, Demonstration(turn.heard, turn.text)] = side
            self._played += 1
            self._unscored += parts is None
            gives_up = parts is None and self._unscored > max(_UNSCORED_ALLOWED, _UNSCORED_SHARE * self._played)
        if gives_up:
            raise self.runner.aborted(why_unscored(debate))
        return debate, parts, exemplary

    def is_one_sided(self, role: str, demos: Sequence[Any]) -> bool:
        """Whether they are several verdicts that all approve, or all object."""
        shown = filter(None, (self._demonstration(role, demo) for demo in demos))
        sides = [self._exemplary.get((role, demonstration)) for demonstration in shown]
        return len(sides) > 1 and set(sides) in ({True}, {False})

    def _is_all_text(self, seed: Seed) -> bool:
        """A demonstration cannot bring along an image, a document, earlier turns or its own system prompt."""
        return not (seed.images or seed.context or seed.history or (seed.system and self._systems_differ))

    def _demonstration(self, role: str, demo: Any) -> Demonstration | None:
        """Optimisers offer any turn of a debate that went well, and any example of the trainset."""
        if "number" in demo:
            return self._labelled.get((role, demo.number))
        shown = Demonstration(demo.heard, demo.reply)
        return shown if (role, shown) in self._exemplary else None

    def _reworded(self, role: str, seed: Seed, reply: str) -> Demonstration | None:
        """An earlier run's reply, in the form that this seat is asked for, if it passes today."""
        seat_config, grader = self._seats[role], self.runner.session.grader
        if "task" not in seat_config.prompt.cues:
            return None
        answer, _ = grader.grade(seed, reply)
        slots = seed_slots(seat_config.common, seed, checked=True)
        if "<answer>" in system_text(seat_config.prompt, seed, slots, whole_reply=answer_form(seed) == "whole"):
            steps = "" if reply.strip() == answer else working(reply)
            reply = f"{steps}\n\n<answer>{answer}</answer>".strip()
        elif seat_config.spec.short_prompts:
            reply = answer or ""
        _, verdict = grader.grade(seed, reply)
        heard = render(template_of(seat_config.prompt, "task", first=True), seat_config, seed).text
        is_sound = answer and verdict and verdict.passed and not false_claims(reply)
        return Demonstration(heard, reply) if is_sound and seed.prompt in heard else None


def _words(instruction: str) -> list[str]:
    """Optimisers trim an instruction's quotes and indentation, even when they keep it."""
    return instruction.strip().strip('"').split()


class Leaks:
    """Finds a seed's task or answer that the writer copied into an instruction, where that seed would see it."""

    def __init__(self, seeds: Sequence[Seed]) -> None:
        golds = Counter(final_answer(seed.answer).casefold() for seed in seeds if seed.answer)
        prompts = Counter(seed.prompt.strip().casefold() for seed in seeds)
        # What several seeds share is a label, such as "positive", which an instruction may well name.
        self._giveaways = [
            text for text, count in (golds + prompts).items() if count == 1 and len(text) >= _SHORTEST_GIVEAWAY
        ]

    def removed_from(self, instruction: str, original: str) -> str:
        """Without the sentences that newly quote one seed's task or its gold answer."""
        for giveaway in self._giveaways:
            if giveaway in instruction.casefold() and giveaway not in original.casefold():
                quotes = [
                    found.span() for found in re.finditer(rf"(?<!\w){re.escape(giveaway)}(?!\w)", instruction, re.I)
                ]
                sentences = sentences_and_lines(instruction)
                instruction = "".join(
                    sentence
                    for sentence, stop in zip(sentences, accumulate(map(len, sentences)), strict=True)
                    if not any(start < stop and stop - len(sentence) < end for start, end in quotes)
                )
        return instruction.strip() or original
