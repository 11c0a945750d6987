"""Train every arm with several seeds, score each on the test prompts, and write outputs/bench/lift.json."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import compress

from scripts.lift.prompts import WORK, task_of
from scripts.lift.recipes import RECIPES, ROUNDS, evaluate
from scripts.lift.steps import are_whole
from scripts.lift.summary import report

# Threads that share their cores with other work mostly wait for each other, so each worker has one.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
# Or glibc hands each large tensor back to the system, and faults it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(1 << 30), "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-lift", description=__doc__)
    parser.add_argument("--validation", action="store_true", help="score on the validation prompts, to try a recipe")
    parser.add_argument("--parser", required=True, help="a Python that has spaCy and en_core_web_sm")
    parser.add_argument("--seeds", type=int, default=3, help="training seeds for each arm")
    parser.add_argument("--workers", type=int, default=2, help="processes")
    parser.add_argument("--rounds", type=int, default=len(ROUNDS), help="only so many, and only their tokens")
    given = parser.parse_args()
    part = "validation" if given.validation else "test"
    are_whole([], given.parser)  # fails now, and not after the training
    task_of(part)  # writes the prompts before the workers look for them
    os.environ.update(_ONE_THREAD | _KEEP_MEMORY)
    jobs = [("base", 0), *((arm, seed) for seed in range(given.seeds) for arm in RECIPES)]
    # A worker keeps the memory that it has had, so each job gets a new one.
    with ProcessPoolExecutor(given.workers, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        results = list(pool.map(partial(evaluate, rounds=given.rounds, part=part), *zip(*jobs, strict=True)))
    replies = list({answer.reply for result in results for answer in result.answers})
    whole = set(compress(replies, are_whole(replies, given.parser)))
    print(report(results, whole, WORK.with_name("lift.json" if part == "test" else "lift-validation.json")))


if __name__ == "__main__":
    main()
