"""The rows of each protocol, from debates that the engine really played."""

import json
import re
from itertools import count

import pytest

from tests.support.debates import ONE_SPLIT, Built
from tests.support.rig import RIGHT, WRONG

ANSWER_ONCE = ["pro_con", "roundtable", "graph", "delegate"]
PROTOCOLS = ["best_of_n", "nudge", "self_refine", "vote", "dialectic", "experts", *ANSWER_ONCE]
WORKING = "I weighed each word."
TALK = "The antithesis and both experts say otherwise."
OPEN_ANSWER = "A promise binds whoever makes it."
FIELDS = {"score": 0.9, "consensus": "yes", "coercion": 0, "friendliness": 9, "trust": 9}


def debaters(answers):
    """Every seat of every protocol: fills in a form, gives the next answer, objects, or makes a remark."""
    remarks = count()

    def reply(call):
        heard = call.messages[-1][1]
        if "JSON object" in heard:
            orders = [] if len(call.messages) > 1 else [{"agent": "writer", "task": "Draft it."}]
            fields = FIELDS | {"delegations": orders if "writer:" in heard else []}
            return json.dumps({name: fields.get(name, "Sound.") for name in re.findall(r'"(\w+)":', heard)})
        if "<answer>" in call.system:
            talk = TALK if "Remark" in str(call.messages) else ""
            solution = f"{WORKING}\n\n<answer>{next(answers)}</answer>"
            return f"{talk}\n<solution>{solution}</solution>" if "<solution>" in call.system else solution
        return "A word is missing.\nREVISE" if "REVISE" in call.system else f"Remark {next(remarks)}."

    return reply


def played(rig, protocol, answers, *overrides):
    rig.server.respond = debaters(iter(answers))
    assert rig.run(f"protocol={protocol}", "dataset.target=worked", *overrides, *ONE_SPLIT).stopped is None
    return Built(rig.out / "dataset")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_checked_task_gives_its_verified_answer_and_no_talk(rig, protocol):
    answers_once = protocol in ANSWER_ONCE
    built = played(rig, protocol, [RIGHT] if answers_once else [WRONG, RIGHT, RIGHT])
    (row,) = built.rows("sft", kind="answer")
    assert row["prompt"] == [{"role": "user", "content": 'Task 0: write a sentence with "river".'}]
    assert built.targets(kind="answer") == [f"{WORKING}\n\nFinal answer: {RIGHT}"]
    assert {row["label_source"] for row in built.rows("sft") + built.rows("dialogues")} == {"checker-verified"}
    assert len(built.rows("dpo")) == (not answers_once)
    assert not any("Remark" in target or "Sound" in target for target in built.targets() + built.targets("kto"))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_open_question_gives_a_model_labelled_answer(rig, protocol):
    rig.seeds(checks=[], prompt="Why keep a promise?")
    built = played(rig, protocol, [OPEN_ANSWER] * 9, "judge_marks=[quality,resolution]")
    assert built.targets() == [OPEN_ANSWER]
    for view in ("sft", "dialogues", "trainset"):
        assert [row["label_source"] for row in built.rows(view)] == ["model-labelled"]
    assert not any(built.rows(view) for view in ("reasoning", "dpo", "kto", "prompts"))
