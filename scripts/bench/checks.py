"""How fast the checks are, in CPU time: python -m scripts.bench.checks"""

import random
import time

from sparring.checks import Grader
from sparring.records import Act, Seed, Turn
from tests.support.check_examples import IFEVAL, TEXT_KINDS

ANSWERS = 20_000
MEGABYTE = 2**20
SENTENCE = "the old keeper watched seven grey boats drift past his quiet harbour while rain fell softly over town"
CHECKS = [
    {"kind": "word_count", "min": 12, "max": 12},
    {"kind": "word_at", "position": -1, "word": "harbour"},
    {"kind": "word_length", "max": 7},
]
# Each is repeated to a megabyte. Besides prose, they are what makes a careless pattern take quadratic time.
FILLERS = [
    *("The tide came in. ", "Café’s naïve owner smiled. ", "a", "a ", "a.", "A. ", "a-", "1", "1,", ".", " ", "\n"),
    *("*", "* ", "[", "<", "<<", '"', "{", "<answer>", "\\boxed{", "####", "Final answer: ", "<finding ", "no "),
]


def answers_a_second(grader, *, sense):
    rng = random.Random(0)
    seed = Seed("s", "Write a sentence about the sea that has exactly 12 words.", CHECKS, sense=sense)
    replies = [
        f"Let me count.\n\n<answer>{' '.join(rng.sample(SENTENCE.split(), 12))}.</answer>" for _ in range(ANSWERS)
    ]
    start = time.process_time()
    for reply in replies:
        grader.grade(seed, reply)
    return ANSWERS / (time.process_time() - start)


def seeds_by_name():
    for check, *_ in TEXT_KINDS:
        yield check["kind"], Seed("s", "Write a sentence.", [check])
    for name, arguments, *_ in IFEVAL:
        yield name, Seed("s", "Write.", [{"kind": "ifeval", "instruction": name, "arguments": arguments}])
    for name, gold in {"number": "18", "choice": "B", "short_text": "Paris"}.items():
        yield name, Seed("s", "Say.", answer=gold)
    yield "sense gate", Seed("s", "Write a sentence.", CHECKS, sense=True)


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def megabyte_times(grader):
    proposal = Turn(index=0, role="proposer", model="m", act=Act.PROPOSAL, text="", heard="", answer="A b.")
    for filler in FILLERS:
        reply = f"x{filler * (MEGABYTE // len(filler))}x"
        for name, seed in seeds_by_name():
            yield seconds(grader.grade, seed, reply), name, filler
        yield seconds(grader.review, seed, proposal, reply), "review", filler


def main():
    with Grader() as grader:
        for sense in (False, True):
            rate = answers_a_second(grader, sense=sense)
            print(f"12 words, 3 checks, sense gate {'on' if sense else 'off'}: {rate:,.0f} answers a second")
        times = sorted(megabyte_times(grader), reverse=True)
    print(f"1 MB replies, {len(times):,} trials: median {times[len(times) // 2][0]:.3f} s. The slowest:")
    for spent, name, filler in times[:8]:
        print(f"  {spent:.2f} s  {name} on {filler!r}")


if __name__ == "__main__":
    main()
