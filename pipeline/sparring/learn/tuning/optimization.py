"""One optimisation from end to end: the search, and then the held-out debates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sparring.engine.session import SeatConfig
from sparring.learn.prompts_file import PromptsFile
from sparring.learn.tuning.adapter import PromptAdapter
from sparring.learn.tuning.comparison import Comparison, compare
from sparring.learn.tuning.instruction_model import InstructionModel
from sparring.learn.tuning.optimizers import search
from sparring.learn.tuning.rollouts import RolloutRunner
from sparring.learn.tuning.seeds import Seeds
from sparring.learn.tuning.settings import Optimizer


@dataclass
class Tuning:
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
        tuned = search(adapter, self.optimizer, InstructionModel(runner, self.writer.spec) if self.writer else None)
        debates = [(seed, sample) for seed in self.seeds.held_out for sample in range(self.samples)]
        news = f"The search is over. Debating the {len(self.seeds.held_out):,} held-out seeds, before and after."
        runner.on_engine_thread(lambda: self.tell(news))
        before, after = (runner.play(prompts, debates) for prompts in (self.start, tuned))
        self.outcome = tuned, compare(before, after, self.roles)
