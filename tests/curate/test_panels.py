"""Debates of many seats: syntheses, parallel turns, summaries, lost votes and a seat that reviews itself."""

import pytest

from sparring.curate.groups import SeedGroup
from sparring.curate.recheck import recheck
from sparring.records import Act, Seed, Stop
from tests.support.debates import (
    ALSO_RIGHT,
    GRADER,
    OBJECT,
    RIGHT,
    WRONG,
    Debate,
    build,
    contents,
    five_words,
    revised,
    tagged,
)

WORKED = "dataset.target=worked"


def synthesis(text):
    debate = Debate().say("science", "Rivers flow.").say("humour", "Rivers have banks.")
    return debate.propose(text, role="synthesiser", **debate.quoting(0, 1)).end()


def test_a_synthesis_answers_the_bare_task_without_its_talk_of_the_others(tmp_path):
    debate = synthesis(revised(RIGHT, "The science expert wants flow. Both experts agree."))
    built = build(tmp_path, [debate], WORKED)
    for view in ("sft", "kto"):
        (row,) = built.rows(view)
        assert (row["kind"], row["prompt"]) == ("answer", [{"role": "user", "content": debate.prompt}])
        assert row["completion"][0]["content"] == f"Five words will do.\n\nFinal answer: {RIGHT}"
    assert "expert" not in str(built.rows("reasoning") + built.rows("trainset"))


@pytest.mark.parametrize(
    ("reply", "kept"), [("Hume says rivers: no river.", False), ("The analyst saw a river.", False), (RIGHT, True)]
)
def test_an_answer_that_names_a_persona_or_an_agent_is_no_answer_to_the_bare_task(tmp_path, reply, kept):
    debate = Debate().say("hume", "Rivers flow.", system="You are David Hume.").say("analyst", "They do.")
    debate = debate.propose(reply, role="judge", **debate.quoting(0, 1)).end()
    assert debate.verified and bool(build(tmp_path, [debate]).targets()) is kept


def test_working_that_answers_a_cue_of_the_protocols_own_is_not_moved_under_the_bare_task(tmp_path):
    debate = Debate().propose(tagged(RIGHT, "Here is my thesis. I count five."), heard="State a thesis.").end()
    assert build(tmp_path, [debate]).targets() == [RIGHT]


def test_a_seats_name_may_be_the_tasks_own_subject(tmp_path):
    seed = Seed("any", "Describe the analyst by a river.", [{"kind": "includes", "words": ["river"]}])
    debate = Debate(seed).say("analyst", "Rivers flow.")
    debate = debate.propose("The analyst sits by a river.", role="judge", **debate.quoting(0)).end()
    assert build(tmp_path, [debate]).targets() == ["The analyst sits by a river."]


def test_a_right_answer_that_lost_the_vote_is_a_target_but_its_debate_is_no_verified_dialogue(tmp_path):
    debate = Debate().propose(tagged(WRONG), role="a").propose(tagged(RIGHT), fresh=True, role="b")
    built = build(tmp_path, [debate.propose(tagged(WRONG), fresh=True, role="c").end(answer_turn=0)])
    assert all([row["turn"] for row in built.rows(view)] == [1] for view in ("sft", "reasoning", "dpo", "trainset"))
    assert built.rows("dialogues") == [] and built.rows("prompts")[0]["solved"] == 0


def test_a_parallel_turn_stands_in_a_dialogue_once_where_the_seat_heard_it(tmp_path):
    debate = Debate().propose(tagged("A river.", "Mine."), role="a").propose(tagged(WRONG), fresh=True, role="b")
    (row,) = build(tmp_path, [debate.propose(tagged(RIGHT), role="b", **debate.quoting(0)).end()]).rows("dialogues")
    assert ["Mine." in text for text in contents(row)] == [False, False, True, False]


def test_a_cut_off_remark_that_a_seat_went_on_from_stays_in_its_dialogue_and_is_no_target(tmp_path):
    debate = Debate().say("proposer", "Rivers are", stop=Stop.CUT_OFF).propose(RIGHT, parent=0, heard="Conclude.")
    built = build(tmp_path, [debate.end()])
    assert contents(built.rows("dialogues")[0])[1:] == ["Rivers are", "Conclude.", RIGHT]
    assert built.targets() == [RIGHT]


def test_a_review_in_the_authors_own_history_keeps_that_history_as_its_prompt(tmp_path):
    debate = Debate(five_words(system="Be plain.")).propose(tagged(WRONG))
    debate.review(OBJECT, role="proposer", parent=0, heard="Review your answer.", quotes=())
    (row,) = build(tmp_path, [debate.end()]).rows("critic")
    expected = [
        "Be plain.",
        debate.seed.prompt,
        f"I will count as I go.\n\nFinal answer: {WRONG}",
        "Review your answer.",
    ]
    assert [message["content"] for message in row["prompt"]] == expected


def test_false_feedback_lives_on_in_a_summary():
    debate = Debate().propose(WRONG)
    debate.turns[0].text = RIGHT  # as if the checker had wrongly failed it
    debate.propose(WRONG, tell=True)
    debate.say("proposer", "I was told that it failed.", Act.SUMMARY, **debate.quoting(1))
    debate.propose(ALSO_RIGHT, fresh=True, **debate.quoting(2))
    assert [reply.misled for reply in recheck(SeedGroup([debate.end()], GRADER)).replies[0]] == [
        False,
        True,
        True,
        True,
    ]
