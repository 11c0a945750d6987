"""Every protocol, open questions, and seats with a program or a playbook."""

import json

import pytest

from sparring.records import SparringError
from tests.protocols.test_every_protocol import PROTOCOLS, never_satisfied
from tests.support.protocol_replies import fields_asked, voices
from tests.support.rig import answer
from tests.support.tuning import HINT, World, is_writer, task_of, tune

FEW = ("seeds.tuning=2", "seeds.held_out=2", "optimizer.batch=1")


@pytest.mark.parametrize(
    "protocol", [name if name == "roundtable" else pytest.param(name, marks=pytest.mark.slow) for name in PROTOCOLS]
)
def test_any_protocol_can_be_tuned_and_then_run(rig, protocol, tmp_path):
    world = World()

    def respond(call):
        if is_writer(call):
            return world(call)
        return answer("The river runs.") if HINT in call.system and not fields_asked(call) else never_satisfied(call)

    rig.server.respond = respond
    settings = f"protocol={protocol}", "protocol.max_turns=9"
    tuned = tune(rig, "gepa", *settings, *FEW, "optimizer.debates=14").tuned
    assert tuned.changed and tuned.comparison.changes["verified"].after == 1
    rig.seeds(1)
    assert rig.run(*settings, f"prompts_file={tuned.file}", f"out={tmp_path / 'next'}").statistics.verified == 1


def test_seats_that_speak_at_once_each_get_their_own_demonstrations(rig):
    world = World()
    rig.server.respond = lambda call: world.propose(call, "claude" in call.model and task_of(call) % 2)
    tuned = tune(rig, "bootstrap", "protocol=vote", "protocol.voters=3", "protocol.max_turns=6").tuned
    assert tuned.changed == ["voter1", "voter3"]
    first, third = (set(tuned.prompts.seats[seat].demonstrations) for seat in tuned.changed)
    assert len(first) == len(third) == 2 and not first & third


def open_questions(rig, mark):
    world, others = World(), voices(score=[0.9])

    def respond(call):
        if is_writer(call):
            return world(call)
        if "You mark" in call.system:
            return mark(call)
        return answer("A fine view.") if HINT in call.system and not fields_asked(call) else others(call)

    rig.seeds(40, checks=[])
    rig.server.respond = respond
    return "protocol=experts", "protocol.max_turns=12", "tune=[synthesis]"


def test_open_questions_are_scored_by_the_judge_whose_critique_is_the_feedback(rig):
    def mark(call):
        return json.dumps({"critique": "Too vague.", "score": 0.9 if "A fine view" in str(call.messages) else 0.2})

    tuned = tune(rig, "gepa", *open_questions(rig, mark), "optimizer.debates=8").tuned
    assert tuned.comparison.finding == "gain" and set(tuned.comparison.changes) == {"score", "judge's marks"}
    assert tuned.prompts.answers == ("open",) and not tuned.prompts.seats["synthesis"].demonstrations
    assert "Too vague." in next(call for call in rig.calls if is_writer(call)).messages[-1][1]


@pytest.mark.slow
def test_a_judge_that_cannot_be_read_aborts(rig):
    assert "marks keep being unreadable" in tune(rig, "copro", *open_questions(rig, lambda call: "Hmm.")).stopped


@pytest.mark.parametrize(
    ("name", "setting", "named"),
    [
        ("bootstrap", "seed=0", "optimizer=gepa"),
        ("gepa", "tune=[marker]", "There are: proposer, critic"),
        ("gepa", "judge_marks=[]", "only a judge can score them"),
    ],
)
def test_what_cannot_work_on_open_questions_is_refused_before_any_call(rig, name, setting, named):
    rig.seeds(40, checks=[])
    with pytest.raises(SparringError, match=named):
        tune(rig, name, setting)
    assert not rig.calls


@pytest.mark.slow
def test_a_seat_is_tuned_through_its_program_and_keeps_its_playbook(rig, tmp_path):
    (tmp_path / "lessons.txt").write_text("Mind the mill.\n")
    world = World()

    def respond(call):
        if is_writer(call) or call.dialect == "openai":
            return world(call)
        assert "Mind the mill." in call.system
        return f"[[ ## reply ## ]]\nThe {'river' if HINT in call.system else 'stream'} runs."

    rig.server.respond = respond
    equipped = "programs.proposer.module=Predict", "playbooks.proposer=lessons.txt", "tune=[proposer]"
    result = tune(rig, "gepa", *equipped)
    assert result.stopped is None
    tuned = result.tuned
    assert tuned.comparison.finding == "gain" and "Mind the mill" not in tuned.file.read_text()
