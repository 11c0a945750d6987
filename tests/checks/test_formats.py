import socket

import pytest

from sparring.checks import Grader
from sparring.records import SparringError, Status
from tests.support.check_examples import check, seed

SCHEMA = {
    "type": "object",
    "required": ["age"],
    "properties": {"age": {"$ref": "#/$defs/age"}, "code": {"const": "X-77"}},
    "$defs": {"age": {"type": "number", "minimum": 0}},
}
PERSON = seed(check("json_schema", schema=SCHEMA))


@pytest.mark.parametrize(
    "reply", ['{\n\n"age": 3}', 'Here:\n\n```json\n{"age": 3}\n```\nDone.', '<answer>```\n{"age": 3}\n```</answer>']
)
def test_json_is_found_and_passes(grader, reply):
    assert grader.grade(PERSON, reply)[1].passed


@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        ('{"age": -1}', "at $.age, -1 is less than the minimum of 0"),
        ("{}", "at $, 'age' is a required property"),
        ('{"age": 1, "code": "?"}', "at $.code, that is not the right value"),
        ('{"age": -1, "age": 1}', "it is not JSON (an object has the same key twice)"),
        ('{"age": NaN}', "it is not JSON"),
        pytest.param("[" * 100_000, "it is not JSON", id="deep"),
    ],
)
def test_json_faults(judge, answer, finding):
    assert judge(PERSON, answer).findings[0].startswith(finding)


def test_a_remote_reference_is_refused_and_never_fetched(grader):
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = {"items": {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"}}
        with pytest.raises(SparringError, match="nothing is fetched"):
            grader.validate(seed(check("json_schema", schema=remote)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("spec", [check("json_schema", schema={"type": "text"}), check("regex", pattern="(")])
def test_a_broken_schema_or_pattern_is_refused(grader, spec):
    with pytest.raises(SparringError, match="is not a"):
        grader.validate(seed(spec))


def test_a_pattern_matches_the_whole_answer_unless_told_otherwise(judge):
    assert [judge(seed(check("regex", pattern=r"\d+")), answer).passed for answer in ("12", "a12")] == [True, False]
    assert judge(seed(check("regex", pattern=r"\d+", anywhere=True)), "a12").passed


def test_a_pattern_can_apply_to_each_sentence(judge):
    questions = seed(check("each_sentence", checks=[check("regex", pattern=r".*\?"), check("word_count", max=2)]))
    assert judge(questions, "Who? Not me.").findings == ("in sentence 2, it does not match the required pattern",)


def test_a_runaway_pattern_is_an_error_and_the_next_check_works():
    task = seed(check("regex", pattern="(a+)+b"))
    with Grader(timeout_s=1) as hurried:
        assert hurried.grade(task, "a" * 60)[1].status is Status.ERROR
        assert hurried.grade(task, "aab")[1].passed


@pytest.mark.parametrize(("name", "right"), [("date-time", "2024-01-05T10:00:00Z"), ("uri", "urn:isbn:1")])
def test_a_format_is_enforced(judge, name, right):
    task = seed(check("json_schema", schema={"format": name}))
    assert [judge(task, f'"{value}"').passed for value in (right, "next week")] == [True, False]
