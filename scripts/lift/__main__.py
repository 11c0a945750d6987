"""Train every arm with three seeds, score each on the test prompts, and write outputs/bench/lift.json."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from scripts.lift.prompts import WORK, task_of
from scripts.lift.recipes import RECIPES, evaluate
from scripts.lift.summary import report

_SEEDS = (0, 1, 2)
_WORKERS = 2  # of one thread each: threads that share their cores with other work mostly wait for each other
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
# Or glibc hands each large tensor back to the system, and faults it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(1 << 30), "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-lift", description=__doc__)
    parser.add_argument("--validation", action="store_true", help="score on the validation prompts, to try a recipe")
    part = "validation" if parser.parse_args().validation else "test"
    task_of(part)  # writes the prompts before the workers look for them
    os.environ.update(_ONE_THREAD | _KEEP_MEMORY)
    jobs = [*((arm, seed, part) for seed in _SEEDS for arm in RECIPES), ("base", 0, part)]
    with ProcessPoolExecutor(_WORKERS, multiprocessing.get_context("spawn")) as pool:
        results = list(pool.map(evaluate, *zip(*jobs, strict=True)))
    print(report(results, WORK.with_name("lift.json" if part == "test" else "lift-validation.json")))


if __name__ == "__main__":
    main()
