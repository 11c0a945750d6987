"""One optimisation from end to end: the search, and then the held-out debates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sparring.engine.job import Casting
from sparring.learn.prompts_file import PromptsFile
from sparring.learn.tuning.arena import Arena
from sparring.learn.tuning.bench import Bench
from sparring.learn.tuning.comparison import Comparison, compare
from sparring.learn.tuning.optimizers import search
from sparring.learn.tuning.seeds import Seeds
from sparring.learn.tuning.settings import Optimizer
from sparring.learn.tuning.writer import Writer


@dataclass
class Tuning:
    optimizer: Optimizer
    roles: Sequence[str]
    seeds: Seeds
    samples: int  # debates a held-out seed
    start: PromptsFile
    writer: Casting | None
    tell: Callable[[str], None]
    outcome: tuple[PromptsFile, Comparison] | None = None

    def work(self, arena: Arena) -> None:
        bench = Bench(arena, replace(self.seeds, held_out=[]), self.roles, self.start)
        tuned = search(bench, self.optimizer, Writer(arena, self.writer.spec) if self.writer else None)
        debates = [(seed, sample) for seed in self.seeds.held_out for sample in range(self.samples)]
        news = f"The search is over. Debating the {len(self.seeds.held_out):,} held-out seeds, before and after."
        arena.on_engine_thread(lambda: self.tell(news))
        before, after = (arena.play(prompts, debates) for prompts in (self.start, tuned))
        self.outcome = tuned, compare(before, after, self.roles)
