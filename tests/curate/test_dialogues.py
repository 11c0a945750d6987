import pytest

from sparring.records import Stop
from tests.support.debates import APPROVE, OBJECT, RIGHT, WRONG, Debate, build, contents, mended, tagged


def test_a_dialogue_ends_on_the_verified_answer_and_keeps_what_followed(tmp_path):
    debate = mended()
    (row,) = build(tmp_path, [debate]).rows("dialogues")
    assert contents(row) == [debate.prompt, debate.turns[0].text, OBJECT, debate.turns[2].text]
    assert row["afterwards"] == [{"seat": "critic", "text": APPROVE}]


@pytest.mark.parametrize("system", ["none", "seat"])
def test_from_each_of_three_seats_roles_alternate_and_end_on_the_assistant(tmp_path, system):
    debate = Debate().propose(tagged(WRONG)).review(OBJECT).review(APPROVE).propose("", stop=Stop.EMPTY)
    debate.propose(tagged(RIGHT), fresh=True).review(APPROVE).judge(0.9)
    seats = "dataset.dialogues.seats=[proposer,critic,judge]"
    rows = build(tmp_path, [debate.end()], seats, f"dataset.system={system}").rows("dialogues")
    assert [row["seat"] for row in rows] == ["proposer", "critic", "judge"]
    for row in rows:
        roles = [message["role"] for message in row["messages"]]
        turns = roles[1:] if roles[0] == "system" else roles
        assert turns == ["user", "assistant"] * (len(turns) // 2) and all(contents(row))


def test_a_review_that_the_proposer_never_heard_is_marked_so(tmp_path):
    debate = Debate().propose(tagged(WRONG)).review(APPROVE).propose(tagged(RIGHT), fresh=True).end()
    (row,) = build(tmp_path, [debate]).rows("dialogues")
    assert contents(row)[2] == f"[critic, not shown to proposer]\n{APPROVE}\n\n{debate.prompt}"


def test_failed_debates_are_kept_only_on_request(tmp_path):
    failed = Debate().propose(tagged(WRONG)).review(APPROVE).end()
    assert build(tmp_path, [failed]).rows("dialogues") == []
    built = build(tmp_path, [failed], "dataset.dialogues.unverified=true")
    assert [row["verified"] for row in built.rows("dialogues")] == [False] and built.rows("sft") == []
