import pytest

from sparring.api.config import compose
from sparring.checks import Grader
from sparring.learn.student import plain
from sparring.runs.settings import RunSettings
from tests.support.debates import any_river


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("Suddenly, the storm batters the roof of the barn.", True),
        ("The engine leaves, leaving the train behind.", False),
        ("Tools are tools.", False),
        ("Year, oases, traders, and camels.", False),
    ],
)
def test_padding_is_turned_away(answer, passes):
    assert plain.check(answer, {})[0] is passes


def test_it_serves_as_a_practice_rounds_checker():
    overrides = ["experiment=practise", "task.checker=sparring.learn.student.plain:check"]
    with Grader(compose("run", overrides, RunSettings).task.checker) as grader:
        answers = "The river runs past town.", "The river runs past two rivers."
        assert [grader.grade(any_river(), answer)[1].passed for answer in answers] == [True, False]
