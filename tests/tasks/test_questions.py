import re
from collections import Counter

import pytest

from sparring.checks import Grader
from sparring.records import SparringError
from sparring.tasks import questions, read_seeds
from tests.support.seed_files import task


def asked(count, seed=0):
    return list(read_seeds(task("open_questions", count=count), seed))


def test_there_are_tens_of_thousands_and_each_is_a_whole_question():
    seeds = asked(25_000)
    assert len({seed.prompt for seed in seeds}) == len({seed.id for seed in seeds}) == 25_000
    assert all(re.fullmatch(r"[A-Z][\w ,.'-]+\?", seed.prompt) for seed in seeds)


def test_a_short_list_covers_every_area():
    counts = Counter(seed.columns["area"] for seed in asked(200))
    assert len(counts) == 5
    assert min(counts.values()) > 20


def test_a_larger_count_extends_the_list_and_another_seed_gives_another():
    first = asked(100, 42)
    assert asked(200, 42)[:100] == first
    assert len({seed.id for seed in first} & {seed.id for seed in asked(100, 43)}) < 15


def test_an_answer_gets_no_verdict():
    with Grader() as grader:
        assert grader.grade(asked(1)[0], "It depends.\n\nOn balance, yes.") == ("It depends.\n\nOn balance, yes.", None)


def test_every_slot_is_used():
    for area in questions.areas().values():
        assert set(re.findall(r"\{(\w+)\}", " ".join(area.frames))) == set(area.slots)


def test_running_out_says_how_many_there_are(monkeypatch):
    monkeypatch.setattr(questions, "areas", lambda: {"pets": questions.Area(["Why {pet}?"], {"pet": ["cats", "dogs"]})})
    with pytest.raises(SparringError, match="after 2"):
        asked(3)
