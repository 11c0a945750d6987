import pytest

from sparring.checks import Grader


@pytest.fixture(scope="session")
def grader():
    with Grader() as shared:
        yield shared


@pytest.fixture(scope="session")
def judge(grader):
    """The verdict on an answer given in tags."""
    return lambda seed, answer: grader.grade(seed, f"<answer>{answer}</answer>")[1]
