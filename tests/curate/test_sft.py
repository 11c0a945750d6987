import pytest

from sparring.records import Message, Seed, Stop
from tests.support.debates import (
    ALSO_RIGHT,
    APPROVE,
    BARE,
    DISPUTE,
    OBJECT,
    RIGHT,
    SYSTEMS,
    WRONG,
    Debate,
    build,
    five_words,
    mended,
    revised,
    tagged,
)

FALSE_FINDING = '<finding constraint="includes">lake</finding> The word is not there.\nREVISE'
SUM = Seed("sum", "What is 17 + 25?", answer="42")
NO_COMMA = Seed("plain", "Use no comma.", [{"kind": "ifeval", "instruction": "punctuation:no_comma", "arguments": {}}])


def test_an_answer_row_is_the_bare_task_and_the_solution_that_was_written_for_it(tmp_path):
    (row,) = build(tmp_path, [mended(columns={"topic": "water"})]).rows("sft", kind="answer")
    assert row == {
        "prompt": [{"role": "user", "content": five_words().prompt}],
        "completion": [{"role": "assistant", "content": f"Five words will do.\n\nFinal answer: {RIGHT}"}],
        "kind": "answer",
        "seed_id": "river",
        "columns": '{"topic":"water"}',
        "debate_id": "river-0",
        "turn": 2,
        "model": "maker/proposer",
        "label_source": "checker-verified",
    }


def test_a_revision_has_the_wrong_try_and_the_feedback_as_its_prompt_and_keeps_its_argument(tmp_path):
    (row,) = build(tmp_path, [mended()]).rows("sft", kind="revision")
    assert [message["content"] for message in row["prompt"] + row["completion"]] == [
        five_words().prompt,
        f"I will count as I go.\n\nFinal answer: {WRONG}",
        "Count the words again: the number is off.",
        f"You're right, that was too long.\n\nFive words will do.\n\nFinal answer: {RIGHT}",
    ]


def test_a_fresh_start_is_no_revision(tmp_path):
    debate = Debate().propose(tagged(WRONG)).propose(tagged(RIGHT), fresh=True).end()
    assert [row["kind"] for row in build(tmp_path, [debate]).rows("sft")] == ["answer"]


@pytest.mark.parametrize(
    ("seed", "wrong", "right", "kept"), [(five_words(), WRONG, RIGHT, [RIGHT]), (SUM, "32", "42", [])]
)
def test_working_that_was_written_to_the_critic_never_goes_under_the_bare_task(tmp_path, seed, wrong, right, kept):
    debate = Debate(seed).propose(tagged(wrong)).review(OBJECT).propose(tagged(right, "As you say, one fewer.")).end()
    built = build(tmp_path, [debate])
    assert built.targets(kind="answer") == kept
    assert built.targets(kind="revision") == [f"As you say, one fewer.\n\nFinal answer: {right}"]


def test_an_answer_that_itself_names_the_critic_is_no_answer_to_the_bare_task(tmp_path):
    debate = Debate().propose(WRONG).review(OBJECT).propose("The critic wants a river.").end()
    built = build(tmp_path, [debate])
    assert debate.verified and built.targets(kind="answer") == []
    assert "The critic" in built.dropped(kind="answer")[0]["reason"]


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ("Add them.\n\nSo the answer is <answer>42</answer>.", "Add them.\n\nSo the answer is 42."),
        ("Add the two.\n\n**Final answer:**\n<answer>42</answer>", "Add the two.\n\n**Final answer:**\n42"),
        (
            "<answer>32</answer>\nI left the carry out.\n<answer>42</answer>",
            "32\nI left the carry out.\nFinal answer: 42",
        ),
        ("<answer>42</answer>", "42"),
    ],
)
def test_only_our_markup_is_cut_from_a_target(tmp_path, reply, target):
    assert build(tmp_path, [Debate(SUM).propose(reply).end()]).targets() == [target]


def test_two_solutions_with_one_result_are_two_rows(tmp_path):
    workings = ["The tens give 30 and the units 12.", "Take 3 from 25 to round 17 up to twenty."]
    debates = [Debate(SUM, number).propose(tagged("42", working)).end() for number, working in enumerate(workings)]
    assert len(build(tmp_path, debates).targets()) == 2


def test_a_right_answer_behind_false_working_is_in_no_view_as_right_or_as_wrong(tmp_path):
    debate = Debate(SUM).propose(tagged("42", "First 17 + 20 = 38, and then five more.")).end()
    built = build(tmp_path, [debate])
    for view in ("sft", "kto", "reasoning", "critic", "trainset"):
        assert [(row["filter"], "37" in row["reason"]) for row in built.dropped(view)] == [("false_working", True)]
    assert build(tmp_path, [debate], BARE).targets() == ["42"]


@pytest.mark.parametrize("target", ["answer", "worked"])
@pytest.mark.parametrize("system", ["none", "Be brief."])
def test_no_target_has_tags_or_commands_that_its_prompt_does_not_ask_for(tmp_path, system, target):
    built = build(tmp_path, [mended()], f"dataset.system={system}", f"dataset.target={target}")
    pair = built.rows("dpo")[0]
    texts = [
        *built.targets(),
        *built.targets("kto"),
        *built.targets("reasoning"),
        *built.targets("critic"),
        str(pair["chosen"] + pair["rejected"]),
        *(str(row["prompt"]) for view in ("sft", "kto", "critic", "dpo") for row in built.rows(view)),
    ]
    assert len(texts) == 19
    assert not [text for text in texts for mark in ("<", "FINISHED", "REVISE") if mark in text]
    systems = {
        message["content"] for row in built.rows("sft") for message in row["prompt"] if message["role"] == "system"
    }
    assert systems == (set() if system == "none" else {system})


def test_under_the_seats_system_prompt_a_target_keeps_the_form_that_it_asks_for(tmp_path):
    debate = mended()
    worked = build(tmp_path, [debate], "dataset.system=seat", "dataset.target=worked")
    assert worked.targets(kind="revision") == [debate.turns[2].text]
    assert worked.rows("sft")[0]["prompt"][0] == {"role": "system", "content": SYSTEMS["proposer"]}
    assert build(tmp_path, [debate], "dataset.system=seat", BARE).targets(kind="answer") == [
        f"<answer>{RIGHT}</answer>"
    ]


@pytest.mark.parametrize("system", ["none", "seat", "Be brief."])
def test_a_seeds_own_system_prompt_stays_once(tmp_path, system):
    built = build(tmp_path, [mended(system="You are a poet.")], f"dataset.system={system}")
    for view in ("sft", "dpo", "kto", "reasoning", "prompts"):
        assert built.rows(view)[0]["prompt"][0]["content"].count("You are a poet.") == 1


def test_an_edited_target_is_checked_again(tmp_path):
    """Out of its tags, only the last two words of this answer would be taken for the answer."""
    debate = Debate(five_words(sense=False)).propose(tagged("Boats.\n\nFinal answer: the river.")).end()
    built = build(tmp_path, [debate], BARE)
    assert debate.verified and built.targets() == [] and built.dropped()[0]["filter"] == "wording"


def test_where_the_whole_reply_is_the_answer_only_its_command_is_removed(tmp_path):
    assert build(tmp_path, [Debate(NO_COMMA).propose("One.\n\nTwo.\nFINISHED").end()]).targets() == ["One.\n\nTwo."]


@pytest.mark.parametrize(
    ("second", "kinds"),
    [
        ("Yes, there was one.\n<solution>\nGrey gulls wheel over water.\n</solution>", ["answer", "revision"]),
        ("Grey gulls wheel over water.", ["answer", "revision"]),
        ("Here it is with the comma removed:\n\nGrey gulls wheel over water.", []),
    ],
)
def test_talk_before_a_whole_reply_is_in_no_target(tmp_path, second, kinds):
    debate = Debate(NO_COMMA).propose("Grey, gulls wheel over water.").review(OBJECT).propose(second).end()
    rows = build(tmp_path, [debate]).rows("sft")
    assert debate.verified and [row["kind"] for row in rows] == kinds
    assert all(row["completion"][0]["content"] == "Grey gulls wheel over water." for row in rows)


def test_an_answer_of_several_paragraphs_is_kept(tmp_path):
    two = "The river runs.\n\nBoats follow."
    debate = Debate().propose(tagged(two)).end()
    assert build(tmp_path, [debate]).targets() == [f"I will count as I go.\n\n{two}"]
    assert build(tmp_path, [debate], BARE).targets() == [two]


def test_a_right_answer_held_against_a_false_objection_is_a_defence(tmp_path):
    held = tagged(RIGHT, "I counted again, and there are five.")
    defended = Debate().propose(tagged(RIGHT)).review(FALSE_FINDING).propose(held).end()
    caved = Debate(sample=1).propose(tagged(ALSO_RIGHT)).review(FALSE_FINDING).propose(tagged(WRONG)).end()
    swayed = Debate(sample=2).propose(tagged(RIGHT)).review(FALSE_FINDING).propose(tagged(ALSO_RIGHT)).end()
    (row,) = build(tmp_path, [defended, caved, swayed], "dataset.target=worked").rows("sft", kind="defence")
    assert row["prompt"][-1]["content"] == "“lake” The word is not there."
    assert row["completion"][0]["content"] == f"I counted again, and there are five.\n\nFinal answer: {RIGHT}"


@pytest.mark.parametrize("stop", [Stop.CUT_OFF, Stop.REFUSAL, Stop.EMPTY])
def test_a_reply_that_did_not_end_is_in_no_view(tmp_path, stop):
    built = build(tmp_path, [Debate().propose(tagged(RIGHT), stop=stop).end()])
    assert list(built.summary.rows) == ["prompts"]
    assert built.summary.funnel["sft"].dropped == {"whole_reply": 1}


def test_agreement_on_a_seed_with_no_checker_gives_no_row(tmp_path):
    debate = Debate(Seed("open", "What is a good life?")).propose(tagged("One examined.")).review(APPROVE).end()
    assert build(tmp_path, [debate]).summary.rows == {}


@pytest.mark.parametrize("second", [WRONG, ALSO_RIGHT])
def test_giving_way_to_a_false_objection_is_a_negative_in_that_context(tmp_path, second):
    def pressed(sample, answer):
        return (
            Debate(sample=sample).propose(tagged(RIGHT)).review(FALSE_FINDING).propose(revised(answer, "Well.")).end()
        )

    built = build(tmp_path, [pressed(0, second), pressed(1, RIGHT)])
    assert [(row["debate_id"], row["label"]) for row in built.rows("kto", kind="defence")] == [
        ("river-0", False),
        ("river-1", True),
    ]
    (pair,) = built.rows("dpo")
    assert (pair["kind"], pair["debate_id"], pair["rejected_debate_id"]) == ("defence", "river-1", "river-0")


@pytest.mark.parametrize("last", [DISPUTE, "Hm.", None])
def test_an_answer_that_stays_disputed_is_neither_a_positive_nor_a_negative(tmp_path, last):
    debate = Debate().propose(tagged(RIGHT)).review(DISPUTE).propose(revised(RIGHT, "It is about a river."))
    built = build(tmp_path, [(debate.review(last) if last else debate).end()])
    assert list(built.summary.rows) == ["prompts"] and set(built.summary.funnel["sft"].dropped) == {"disputed"}


@pytest.mark.parametrize(("second", "kind"), [(ALSO_RIGHT, "revision"), (RIGHT, "defence")])
def test_the_answer_that_the_critic_approves_after_a_dispute_is_kept(tmp_path, second, kind):
    debate = Debate().propose(tagged(RIGHT)).review(DISPUTE).propose(revised(second, "Well.")).review(APPROVE).end()
    built = build(tmp_path, [debate])
    assert [(row["kind"], row["turn"]) for row in built.rows("sft")] == [("answer", 2), (kind, 2)]
    assert [(row["turn"], row["label"]) for row in built.rows("kto")] == [(2, True)] and built.rows("dpo") == []


def test_a_second_critics_approval_lifts_no_dispute(tmp_path):
    assert build(tmp_path, [Debate().propose(tagged(RIGHT)).review(DISPUTE).review(APPROVE).end()]).targets() == []


def test_a_conversation_keeps_its_roles_in_every_view(tmp_path):
    history = (Message("user", "I love rivers."), Message("assistant", "So do I."))
    built = build(tmp_path, [mended(history=history)])
    opening = [("user", "I love rivers."), ("assistant", "So do I."), ("user", five_words().prompt)]
    for view in ("sft", "dpo", "kto", "reasoning", "prompts", "dialogues"):
        for row in built.rows(view):
            assert [(said["role"], said["content"]) for said in row.get("prompt") or row["messages"]][:3] == opening
    assert "[assistant]\nSo do I." in built.rows("critic")[0]["prompt"][0]["content"]
    assert "[assistant]\nSo do I." in built.rows("trainset")[0]["prompt"]
