"""DSPy's five optimisers, each given what it expects. All their draws are seeded, so a search can be run again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import dspy
from dspy.teleprompt.gepa.instruction_proposal import InstructionProposer

from sparring.engine.session import SeatConfig
from sparring.learn.prompts_file import PromptsFile
from sparring.learn.tuning.adapter import PromptAdapter
from sparring.learn.tuning.comparison import Comparison, compare
from sparring.learn.tuning.instruction_model import InstructionModel
from sparring.learn.tuning.program import DebateProgram, score, score_with_feedback
from sparring.learn.tuning.rollouts import RolloutRunner
from sparring.learn.tuning.seeds import Seeds
from sparring.learn.tuning.settings import Bootstrap, Copro, Gepa, Mipro, Optimizer, Simba

_GEPA_INSTRUCTIONS = (
    "The instruction is a system prompt, used for many different tasks. Keep every rule that it gives about the form "
    "of a reply, such as tags and closing words, because a program reads them. Quote no task and no answer."
)


@dataclass
class Tuning:
    """One optimisation from end to end: the search, and then the held-out debates."""

    optimizer: Optimizer
    roles: Sequence[str]
    seeds: Seeds
    samples: int  # debates a held-out seed
    start: PromptsFile
    writer: SeatConfig | None
    tell: Callable[[str], None]
    outcome: tuple[PromptsFile, Comparison] | None = None

    def work(self, runner: RolloutRunner) -> None:
        adapter = PromptAdapter(runner, replace(self.seeds, held_out=[]), self.roles, self.start)
        tuned = _search(adapter, self.optimizer, InstructionModel(runner, self.writer.spec) if self.writer else None)
        debates = [(seed, sample) for seed in self.seeds.held_out for sample in range(self.samples)]
        news = f"The search is over. Debating the {len(self.seeds.held_out):,} held-out seeds, before and after."
        runner.on_engine_thread(lambda: self.tell(news))
        before, after = (runner.play(prompts, debates) for prompts in (self.start, tuned))
        self.outcome = tuned, compare(before, after, self.roles)


def _search(adapter: PromptAdapter, optimizer: Optimizer, writer: InstructionModel | None) -> PromptsFile:
    threads = adapter.runner.session.job.concurrency
    # Left to itself DSPy keeps every call and step in memory, and scores the first ten errors as zeros.
    lm = writer.lm if writer else None
    with dspy.context(lm=lm, adapter=writer, num_threads=threads, max_errors=1, disable_history=True, trace=None):
        if isinstance(optimizer, Bootstrap):
            return adapter.prompts_of({role: _bootstrap(adapter, optimizer, role) for role in adapter.roles})
        assert writer is not None
        program = DebateProgram(adapter, adapter.roles, traces_every_turn=not isinstance(optimizer, Mipro))
        match optimizer:
            case Mipro():
                tuned = _mipro(program, optimizer)
            case Simba():
                tuned = _simba(program, optimizer)
            case Copro():
                tuned = _copro(program, optimizer)
            case Gepa():
                tuned = _gepa(program, optimizer, writer)
        return adapter.prompts_of(tuned.seats())


def _bootstrap(adapter: PromptAdapter, settings: Bootstrap, role: str) -> Any:
    """One seat at a time, or the critic would learn only from debates that were won at once: all approvals."""
    program, most = DebateProgram(adapter, [role], traces_every_turn=False), settings.demonstrations
    if not adapter.has_labels and all(seat.spec.is_local for seat in adapter.runner.session.job.seats.values()):
        # It asks for one debate at a time, and a local model is several times faster over a batch.
        adapter.runner.play(adapter.prompts_of({}), [(seed, 0) for seed in adapter.seeds[: 2 * most]])
    optimizer = dspy.BootstrapFewShot(score, max_bootstrapped_demos=most, max_labeled_demos=most * adapter.has_labels)
    seat = optimizer.compile(program, trainset=adapter.examples).seats()[role]
    if adapter.is_one_sided(role, seat.demos):  # they would teach it to say the same of everything
        seat.demos = []
    return seat


def _mipro(program: DebateProgram, settings: Mipro) -> Any:
    adapter, most = program.adapter, settings.demonstrations
    learning, choosing = _halves(adapter.examples)
    optimizer = dspy.MIPROv2(
        score,
        auto=None,
        num_candidates=settings.candidates,
        max_bootstrapped_demos=most,
        max_labeled_demos=most * adapter.has_labels,
        seed=adapter.runner.session.job.seed,
        track_stats=False,
    )
    return optimizer.compile(
        program,
        trainset=learning,
        valset=choosing,
        num_trials=settings.trials,
        minibatch=False,
        program_aware_proposer=False,  # the program's code says nothing about the task
    )


def _simba(program: DebateProgram, settings: Simba) -> Any:
    examples = program.adapter.examples
    optimizer = dspy.SIMBA(
        metric=score_with_feedback,
        bsize=min(settings.batch, len(examples)),
        num_candidates=settings.candidates,
        max_steps=settings.steps,
        max_demos=settings.demonstrations,
    )
    return optimizer.compile(program, trainset=examples, seed=program.adapter.runner.session.job.seed)


def _copro(program: DebateProgram, settings: Copro) -> Any:
    # Its usual temperature of 1.4 is more than some providers take.
    optimizer = dspy.COPRO(metric=score, breadth=settings.candidates, depth=settings.steps, init_temperature=1.0)
    return optimizer.compile(program, trainset=program.adapter.examples)


def _gepa(program: DebateProgram, settings: Gepa, writer: InstructionModel) -> Any:
    learning, choosing = _halves(program.adapter.examples)
    optimizer = dspy.GEPA(
        score_with_feedback,
        max_metric_calls=settings.debates,
        reflection_minibatch_size=min(settings.batch, len(learning)),
        reflection_lm=writer.lm,
        instruction_proposer=InstructionProposer(additional_instructions=_GEPA_INSTRUCTIONS, adapter=writer),
        use_merge=False,  # merging walks a set of names, in an order that differs from one process to the next
        seed=program.adapter.runner.session.job.seed,
    )
    return optimizer.compile(program, trainset=learning, valset=choosing)


def _halves(examples: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """One to draw demonstrations and feedback from, and one to choose between candidates."""
    return list(examples[::2]), list(examples[1::2])
