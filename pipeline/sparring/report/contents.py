"""What a report holds: its runs and their figures."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from sparring.report.comparison import frontiers, match, pairings
from sparring.report.figures import Figure, figures_of_frontier, figures_of_match, figures_of_run
from sparring.report.files import UndoneJob
from sparring.report.labels import name_runs
from sparring.report.runs import Run, read_run

_EXAMPLES_OF_ONE_RUN, _EXAMPLES_OF_MANY = 5, 2


class Contents:
    """All that a report shows."""

    def __init__(self, folders: Sequence[Path], undone: Sequence[UndoneJob] = ()) -> None:
        self.undone = undone
        many = len(folders) > 1
        examples = _EXAMPLES_OF_MANY if many else _EXAMPLES_OF_ONE_RUN
        runs = [read_run(folder, examples=examples, to_compare=many) for folder in folders]
        name_runs(runs)
        self.runs = {run.letter: run for run in runs}
        self.unmatched: list[tuple[Run, Run]] = []
        figures = [figure for run in runs for figure in figures_of_run(run)]
        pairs = list(pairings(runs))
        for pair in pairs:
            if found := match(*pair, among=len(pairs)):
                figures += figures_of_match(found)
            else:
                self.unmatched.append(pair)
        figures += [figure for frontier in frontiers(runs) for figure in figures_of_frontier(frontier)]
        names = {run.letter: run.folder.resolve().name.encode(errors="backslashreplace").decode() for run in runs}
        self.figures = [replace(each, label=self.runs[each.run].label, folder=names[each.run]) for each in figures]
        self._by_name: dict[str, dict[tuple[str, str, str], Figure]] = defaultdict(dict)
        for figure in self.figures:
            self._by_name[figure.figure][figure.run, figure.of, figure.against] = figure

    @property
    def ranked(self) -> list[Run]:
        """Those that solve the most seeds for their spend come first, and paid runs before free ones."""

        def standing(run: Run) -> tuple[bool, bool, float]:
            solved = self.get("solved_seeds", run.letter)
            return solved is None, run.unit != "usd", -solved.value if solved else 0

        return sorted(self.runs.values(), key=standing)

    def every(self, *names: str, run: str | None = None) -> list[Figure]:
        return [figure for name in names for figure in self._by_name[name].values() if run in (None, figure.run)]

    def get(self, name: str, run: str, of: str = "", against: str = "") -> Figure | None:
        return self._by_name[name].get((run, of, against))

    def beside(self, figure: Figure, name: str) -> Figure:
        """Another figure about the same thing."""
        return self._by_name[name][figure.run, figure.of, figure.against]
