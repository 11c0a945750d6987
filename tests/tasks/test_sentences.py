import os
import subprocess
import sys
from collections import Counter
from itertools import product
from random import Random

import pytest

from sparring.checks import Grader
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks import read_seeds
from sparring.tasks.sentences.constraints import PATTERNS
from sparring.tasks.sentences.generator import seed_for
from sparring.tasks.sentences.puzzles import Puzzles
from sparring.tasks.sentences.recipes import KINDS
from sparring.tasks.sentences.witnesses import Witness, patterned, scenes
from tests.support.seed_files import task

DIFFICULTIES = ["easy", "medium", "hard", "expert"]
GRADER = Grader()


def sentences(difficulty, count, seed=0, **settings):
    return list(read_seeds(task("sentences", difficulty=difficulty, count=count, **settings), seed))


def assert_witnesses_pass(difficulty, kinds, count):
    settings, puzzles, rng = task("sentences", difficulty=difficulty), Puzzles(difficulty, kinds), Random(0)
    for _ in range(count):
        puzzle = puzzles.draw(rng)
        seed = seed_for(settings, puzzle, rng)
        GRADER.validate(seed)
        _, verdict = GRADER.grade(seed, f"<answer>{puzzle.witness}</answer>")
        assert verdict.passed, (seed.prompt, puzzle.witness, verdict)
        rules = [rule for check in puzzle.checks for rule in check.get("checks", [check])]
        assert 1 <= len(rules) <= (20 if difficulty == "expert" else 4)
        assert kinds is None or {rule["kind"] for rule in rules} <= set(kinds)


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_each_puzzle_has_an_answer_that_passes_the_checks_and_the_sense_gate(difficulty):
    assert_witnesses_pass(difficulty, None, 1000 if difficulty == "expert" else 3000)


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_can_be_asked_for_at_any_difficulty(kind):
    for difficulty, kinds in product(DIFFICULTIES, ([kind], [kind, "word_at", "pangram"])):
        assert_witnesses_pass(difficulty, kinds, 15)


def test_every_patterned_sentence_follows_its_rule():
    for (_, kind), lines in patterned().items():
        for topic, text in lines:
            check = PATTERNS[kind].read(Witness(topic, text), Random(0))
            _, verdict = GRADER.grade(Seed("id", "Write a sentence.", [check], sense=True), text)
            assert verdict.passed, (text, verdict)


def test_scenes_hold_only_plain_words():
    for scene in scenes():
        for phrase in (*scene.openings, *scene.subjects, *scene.predicates, *scene.endings):
            assert phrase.isascii() and all(word.isalpha() for word in phrase.split(" ")), phrase


@pytest.mark.parametrize("difficulty", DIFFICULTIES[:3])
def test_a_larger_count_extends_a_list_with_no_repeats(difficulty):
    many = sentences(difficulty, 3000)
    assert sentences(difficulty, 50) == many[:50]
    assert len({seed.id for seed in many}) == len({seed.prompt for seed in many}) == 3000


def test_seeds_42_and_43_are_unrelated():
    first, second = ({seed.id for seed in sentences("hard", 200, seed)} for seed in (42, 43))
    assert len(first & second) <= 1


def test_the_list_is_the_same_in_another_process():
    code = "from tests.tasks.test_sentences import *; print(digest([sentences(level, 300) for level in DIFFICULTIES]))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"}, text=True)
    assert printed.strip() == digest([sentences(level, 300) for level in DIFFICULTIES])


def test_hard_seeds_are_varied_and_include_the_classic_ladder():
    seeds = sentences("hard", 2000)
    checks = [check for seed in seeds for check in seed.checks]
    assert {"kind": "word_ladder", "words": 10, "start": 1, "step": 1} in checks
    assert len(Counter(check["kind"] for check in checks)) >= 20
    assert all(any(scene.topic in seed.prompt for seed in seeds) for scene in scenes())


def test_expert_seeds_share_no_set_of_checks_and_ask_for_up_to_three_sentences():
    seeds = sentences("expert", 500)
    assert len({digest(seed.checks) for seed in seeds}) == 500
    assert {seed.checks[-1]["min"] for seed in seeds} == {1, 2, 3}


def test_the_lists_are_those_that_stored_runs_hold():
    lists = [digest(sentences(difficulty, 200))[:8] for difficulty in (*DIFFICULTIES, "auto")]
    assert lists == ["bdd563e0", "1047671e", "f5c46f4f", "56cc4ed6", "3c8f81fb"]


def test_easy_prompts_are_one_short_line():
    assert all(len(seed.prompt) <= 220 and "\n" not in seed.prompt for seed in sentences("easy", 2000))


def test_two_sentences_fail_and_so_does_the_prompt_itself():
    for seed in sentences("easy", 20, kinds=["includes"]):
        words = " and ".join(seed.checks[0]["words"])
        assert not GRADER.grade(seed, f"We talked about {words}. Then we went home.")[1].passed
        assert not GRADER.grade(seed, seed.prompt)[1].passed


def test_a_narrow_choice_of_kinds_rewords_its_puzzles_and_then_says_that_it_ran_out():
    ladders = sentences("easy", 1000, kinds=["word_ladder"])
    assert len({seed.prompt for seed in ladders}) == 1000
    with pytest.raises(SparringError, match=r"ran out of new seeds after [\d,]+\. Lower task.count"):
        sentences("hard", 100_000, kinds=["pangram"])


def test_an_unknown_kind_is_refused_with_the_choices():
    with pytest.raises(SparringError, match=r"'ladder'.*word_ladder"):
        sentences("easy", 1, kinds=["ladder"])


@pytest.mark.slow
@pytest.mark.parametrize("difficulty", DIFFICULTIES[:3])
def test_there_are_a_million_puzzles(difficulty):
    """By Chao's lower bound on how many there are, from those that a sample holds once and twice."""
    puzzles, rng = Puzzles(difficulty, None), Random(0)
    drawn = (puzzles.draw(rng) for _ in range(400_000))
    times = Counter(Counter(digest([puzzle.topic, puzzle.checks]) for puzzle in drawn).values())
    assert times.total() + times[1] ** 2 / (2 * times[2]) > 1_000_000
