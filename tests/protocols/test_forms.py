import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.protocols.forms import SCORE, Choice, Items, Number, Text, choices_of, read_form

PLAN = (Items("delegations", (Choice("agent", ("a", "b")), Text("task"))),)
RATINGS = (Number("sender.trust", 10), Number("reader.trust", 10, may_not_apply=True))


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ('{"critique": "Thin.", "score": 0.4}', 0.4),
        ('Here:\n```json\n{"result": {"score": "0.4"}}\n```', 0.4),
        ("<score>0.1</score> No: <score> 4/10 </score>", 0.4),
        ("**0.4**", 0.4),
        (".4", 0.4),
        ("0", 0),
        *(
            (reply, None)
            for reply in ("4", "-0.4", "0.4 or 0.5", "In 1 word: good", "", '{"score": null}', '{"score": true}')
        ),
        ('{"score": NaN}', None),
        ('{"a": {"score": 0.1}, "b": {"score": 0.9}}', None),
    ],
)
def test_a_score_is_read_exactly_or_not_at_all(reply, score):
    assert (read_form(SCORE, reply) or {}).get("score") == score


def test_a_list_reads_the_same_from_json_and_from_tags():
    tags = "<delegations><item><agent>B</agent><task>Count.</task></item></delegations>"
    expected = {"delegations": [{"agent": "b", "task": "Count."}]}
    assert read_form(PLAN, tags) == read_form(PLAN, '{"delegations": [{"agent": "b", "task": "Count."}]}') == expected
    assert read_form(PLAN, "<delegations></delegations>") == {"delegations": []}


def test_a_dotted_name_picks_among_nested_ratings():
    reply = '{"sender": {"trust": "7"}, "reader": {"trust": "N/A"}}'
    assert read_form(RATINGS, reply) == {"sender.trust": 7, "reader.trust": None}


@pytest.mark.parametrize("form", [SCORE, RATINGS, (Choice("next", ("a", "b")),)])
def test_every_choice_offered_to_a_small_model_can_be_read(form):
    assert choices_of(form)
    assert all(read_form(form, choice) for choice in choices_of(form))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(['{"', '"}', "score", '":', "<score>", "</score>", "1", "0.", "/", "[", "]", " "])))
def test_any_reply_gives_a_score_in_range_or_none(pieces):
    fields = read_form(SCORE, "".join(pieces))
    assert fields is None or 0 <= fields["score"] <= 1
