import json
from pathlib import Path

import dspy
import pytest

from sparring.engine.calls import batching
from sparring.records import Grade, Outcome, SparringError, Stop
from tests.support.program_replies import fields, kinds, submits, uses
from tests.support.rig import APPROVAL, RIGHT, WRONG, answer, is_critic, turn_number
from tests.support.standin import Answer, Fault

ALONE = ("protocol=nudge", "protocol.revisions=0")
OWN_PROGRAM = """
import dspy

class Drafter(dspy.Module):
    def __init__(self):
        self.draft = dspy.Predict("question -> draft")
        self.polish = dspy.Predict("draft -> sentence")

    def forward(self, question):
        return self.polish(draft=self.draft(question=question).draft)

class Stray(dspy.Module):
    def forward(self, question):
        with dspy.context(lm=dspy.LM("openai/gpt-6.2-sol", cache=False)):
            return dspy.Predict("question -> answer")(question=question)

class Stubborn(dspy.Module):
    def forward(self, question):
        for _ in range(50):
            try:
                dspy.Predict("question -> answer")(question=question)
            except BaseException:
                pass
        return dspy.Prediction(answer="The river runs past the mill.")

class Broken(dspy.Module):
    def forward(self, question):
        return 1 / 0

class Hollow(dspy.Module):
    pass

two_inputs = dspy.Predict("left, right -> answer")
"""


@pytest.fixture
def own(rig):
    Path("own.py").write_text(OWN_PROGRAM)


def test_chain_of_thought_takes_a_seat_and_hears_its_history(rig):
    tries = iter([WRONG, RIGHT])
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else fields(plan="Think.", reply=answer(next(tries)))
    transcript = rig.debate("programs.proposer.module=ChainOfThought")
    first, _, revision, _ = transcript.turns
    assert (first.passed, revision.passed, transcript.verified) == (False, True, True)
    assert revision.text == answer(RIGHT)
    assert "Write a worked solution" in rig.calls[0].system
    assert WRONG in rig.calls[2].messages[-1][1] and "does not pass" in rig.calls[2].messages[-1][1]
    (step,) = first.steps
    assert json.loads(step.given)[-1]["content"] == rig.calls[0].messages[-1][1] and "Think." in step.result
    assert transcript.cost_usd == pytest.approx(rig.server.billed_usd)


def test_best_of_n_is_rewarded_by_the_checker_and_a_replay_buys_nothing(rig):
    rig.script(*(fields(reply=answer(sentence)) for sentence in (WRONG, WRONG, RIGHT)))
    overrides = (*ALONE, "programs.proposer.module=BestOfN", "programs.proposer.options.N=5")
    (turn,) = rig.debate(*overrides).turns
    assert turn.passed and kinds(turn) == ["call", "check:checker"] * 3
    assert turn.usage.output_tokens == sum(call.usage.output for call in rig.calls)
    rig.forget_transcripts()
    assert rig.debate(*overrides).turns == [turn] and len(rig.calls) == 3


def test_refine_passes_its_advice_on_to_a_nested_module(rig):
    advice = fields(discussion="It left the word out.", advice={"predict": "Use the word river."})
    rig.script(fields(plan="p", reply=answer(WRONG)), advice, fields(plan="p", reply=answer(RIGHT)))
    transcript = rig.debate(*ALONE, "programs.proposer.module=Refine", "programs.proposer.inner.module=ChainOfThought")
    assert transcript.verified and "Use the word river." in rig.calls[2].messages[-1][1]


def test_without_a_referee_the_checker_rewards_nothing(rig):
    rig.script(fields(reply=answer(WRONG)))
    (turn,) = rig.debate(*ALONE, "protocol.referee=false", "programs.proposer.module=BestOfN").turns
    assert turn.passed is False and kinds(turn) == ["call"]


def test_a_critic_is_never_rewarded_by_the_checker(rig):
    rig.script(answer(WRONG), fields(reply=APPROVAL))
    _, review = rig.debate("protocol.max_turns=2", "programs.critic.module=BestOfN").turns
    assert review.review.grade is Grade.FALSE_APPROVAL and kinds(review) == ["call"]


def test_half_a_reply_is_no_answer_and_is_bought_again_with_more_tokens(rig, capsys):
    rig.script(*[Answer(f"[[ ## reply ## ]]\n{answer(RIGHT)}\x1b[2J", cut_off=True)] * 3, fields(reply=answer(RIGHT)))
    overrides = (*ALONE, "programs.proposer.module=BestOfN")
    transcript = rig.debate(*overrides, "models.claude.max_tokens=100")
    assert (transcript.outcome, transcript.verified, transcript.turns[0].stop) == (Outcome.CUT_OFF, False, Stop.CUT_OFF)
    assert capsys.readouterr() == ("", "")
    assert rig.debate(*overrides, "models.claude.max_tokens=200").verified


def test_a_users_program_gets_the_message_and_its_last_field_is_the_answer(rig, own):
    rig.script(fields(draft="river, mill"), fields(sentence=RIGHT))
    transcript = rig.debate(*ALONE, "programs.proposer.module=own.py:Drafter")
    assert transcript.answer == RIGHT and transcript.verified and "Task 0" in rig.calls[0].messages[0][1]
    Path("own.py").write_text(OWN_PROGRAM + "# edited\n")
    with pytest.raises(SparringError, match=r"programs\.proposer\.files"):
        rig.run(*ALONE, "programs.proposer.module=own.py:Drafter")


@pytest.mark.parametrize("whole", [True, False])
def test_a_saved_program_keeps_its_demonstrations_and_loses_its_own_model(rig, whole):
    Path("critic.py").write_text('import dspy\nprogram = dspy.Predict("prompt, proposal -> reply, approves: bool")')
    program = dspy.Predict("prompt, proposal -> reply, approves: bool")
    program.demos = [dspy.Example(prompt="Shown task", proposal="Shown try", reply="No.", approves=False)]
    program.lm = dspy.LM("openai/another-model")
    program.save("saved" if whole else "saved.json", save_program=whole)
    named = ["module=saved"] if whole else ["module=critic.py:program", "state=saved.json"]
    rig.script(answer(RIGHT), fields(reply="It has the word.", approves="True"))
    _, review = rig.debate(*(f"programs.critic.{setting}" for setting in named)).turns
    assert review.review.grade is Grade.TRUE_APPROVAL
    asked = rig.calls[1]
    assert asked.model == "gpt-6.2-sol" and "Shown try" in asked.messages[0][1] and RIGHT in asked.messages[-1][1]


def test_a_program_cannot_call_a_model_behind_the_budget(rig, own):
    assert "neither the budget nor the journal" in rig.run(*ALONE, "programs.proposer.module=own.py:Stray").stopped
    assert not rig.calls


def test_a_stop_stands_though_the_program_swallows_it(rig, own):
    rig.server.respond = lambda call: fields(answer="Yes " * 90)
    overrides = ("programs.proposer.module=own.py:Stubborn", "models.claude.max_tokens=200", "budget.usd=0.02")
    result = rig.run(*ALONE, *overrides)
    assert "budget.usd" in result.stopped and result.progress.finished == 0
    assert 0 < rig.server.billed_usd <= 0.02


def test_calls_in_a_turn_are_bounded(rig):
    rig.server.respond = lambda call: uses("calculate", expression=f"{turn_number(call)} + 1")
    overrides = (
        "programs.proposer.module=ReAct",
        "programs.proposer.tools=[calculate]",
        "programs.proposer.max_calls=3",
    )
    transcript = rig.debate(*ALONE, *overrides)
    assert transcript.outcome is Outcome.EMPTY and len(rig.calls) == 3
    assert "raise its max_calls" in transcript.turns[0].steps[-1].result


def test_a_program_that_always_fails_stops_the_run(rig, own):
    assert "own.py, line" in rig.run(*ALONE, "programs.proposer.module=own.py:Broken").stopped
    rig.seeds(60)
    rig.server.respond = lambda call: "Not in any form."
    assert "keeps failing" in rig.run(*ALONE, "programs.proposer.module=Predict", "concurrency=2").stopped
    assert len(rig.calls) < 40


def test_a_users_program_is_given_the_seeds_own_system_prompt(rig, own):
    rig.seeds(1, system="Write as a miller.")
    rig.script(fields(draft="river, mill"), fields(sentence=RIGHT))
    rig.debate(*ALONE, "programs.proposer.module=own.py:Drafter")
    assert "Write as a miller.\n\nTask 0" in rig.calls[0].messages[0][1]


def test_a_seed_past_max_characters_ends_its_own_debate_and_not_the_run(rig):
    rig.seeds(1, prompt="A river. " * 1000)
    transcript = rig.debate(*ALONE, "programs.proposer.module=Predict", "programs.proposer.max_characters=5000")
    assert transcript.outcome is Outcome.CONTEXT_OVERFLOW and "5,000 characters" in transcript.detail


def test_calls_before_an_overflow_are_in_the_transcript_and_its_cost(rig):
    overflow = Fault.invalid("prompt is too long: 250000 tokens > 200000 maximum")
    rig.script(uses("calculate", expression="6*7"), overflow, overflow)
    transcript = rig.debate(*ALONE, "programs.proposer.module=ReAct", "programs.proposer.tools=[calculate]")
    assert transcript.outcome is Outcome.CONTEXT_OVERFLOW and kinds(transcript.turns[0]) == ["call", "tool:calculate"]
    assert transcript.cost_usd == pytest.approx(rig.server.billed_usd) and transcript.cost_usd > 0


def test_no_more_tries_are_bought_once_the_checker_breaks(rig):
    Path("check.py").write_text("def check(answer, seed):\n    raise KeyError('mill')\n")
    rig.server.respond = lambda call: fields(reply=answer(RIGHT))
    transcript = rig.debate(*ALONE, "programs.proposer.module=BestOfN", "task.checker=check.py:check")
    assert transcript.outcome is Outcome.CHECK_ERROR and len(rig.calls) == 1


def test_refine_over_tools_replays_for_nothing(rig):
    advice = fields(discussion="It left the word out.", advice={"react": "Use the word river."})
    rig.script(uses("measure", text=WRONG), submits(answer(WRONG)), advice, submits(answer(RIGHT)))
    inner = ("programs.proposer.inner.module=ReAct", "programs.proposer.inner.tools=[measure]")
    first = rig.debate(*ALONE, "programs.proposer.module=Refine", *inner)
    rig.forget_transcripts()
    assert rig.debate(*ALONE, "programs.proposer.module=Refine", *inner) == first and first.verified
    assert len(rig.calls) == 4 and " at 0x" not in str(rig.calls[2].messages)


def test_programs_take_parallel_seats_and_fill_in_forms_and_a_plan_is_reused(rig):
    def respond(call):
        asked = call.messages[-1][1]
        if '"score"' in asked or "<score>" in asked:
            return fields(reply=json.dumps({"critique": "Fine.", "score": 0.9}))
        return fields(reply=answer(RIGHT))

    rig.server.respond = respond
    seats = ("science", "philosophy", "humour", "synthesis", "critic")
    overrides = ("protocol=experts", "protocol.referee=false", *(f"programs.{seat}.module=Predict" for seat in seats))
    assert rig.plan(*overrides).usd == pytest.approx(rig.server.billed_usd)
    transcript = rig.debate(*overrides)
    assert transcript.outcome is Outcome.ACCEPTED and transcript.turns[-1].score == 0.9
    assert [kinds(turn) for turn in transcript.turns] == [["call"]] * len(rig.calls)


@pytest.mark.parametrize("referee", [True, False])
def test_findings_reach_a_program_only_under_a_referee(rig, referee):
    rig.script(answer(WRONG), fields(reply=APPROVAL))
    cue = "++prompts.critic.long.opening='Found: {findings}. '"
    overrides = ("protocol.max_turns=2", f"protocol.referee={referee}", "programs.critic.module=Predict", cue)
    proposal, review = rig.debate(*overrides).turns
    assert (proposal.verdict.findings[0] in rig.calls[1].messages[-1][1]) is referee is bool(review.told)


def test_inner_calls_can_go_by_batch(rig, monkeypatch):
    monkeypatch.setattr(batching, "_FIRST_POLL_S", 0.01)
    rig.script(uses("calculate", expression="6*7"), submits(answer(RIGHT)))
    overrides = ("programs.proposer.module=ReAct", "programs.proposer.tools=[calculate]", "models.claude.batch=true")
    assert rig.debate(*ALONE, *overrides).verified
    assert len(rig.calls) == 2 and rig.calls[-1].batched


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["module=Reflect"], "is no program"),
        (["module=ReAct"], "needs `tools`"),
        (["module=ReAct", "tools=[ruler]"], "there is no tool 'ruler'"),
        (["module=Refine", "tools=[measure]"], "may be its `inner`"),
        (["module=BestOfN", "options.tries=2"], "cannot be built"),
        (["module=BestOfN", "inner.max_calls=2"], "outside `inner`"),
        (["module=own.py:Absent"], "is not there"),
        (["module=own.py:Hollow"], "needs a method `def forward`"),
        (["module=own.py:two_inputs"], "inputs are left, right"),
        (["module=Predict", "state=own.py"], r"not a \.json file"),
    ],
)
def test_a_program_that_cannot_work_is_refused_before_any_call(rig, own, settings, message):
    with pytest.raises(SparringError, match=message):
        rig.run(*(f"programs.proposer.{setting}" for setting in settings))
    assert not rig.calls


def tuned(module, signature, **demo):
    program = module(signature)
    program.predictors()[0].demos = [dspy.Example(demo)]
    program.save("tuned.json")
    return "programs.proposer.state=tuned.json"


@pytest.mark.parametrize("module", ["Predict", "ChainOfThought"])
def test_a_state_brings_its_own_fields_and_demonstrations(rig, module):
    state = tuned(getattr(dspy, module), "question -> answer", question="Shown task", answer="Shown answer")
    rig.script(fields(plan="So.", answer=RIGHT))
    assert rig.debate(*ALONE, f"programs.proposer.module={module}", state).verified
    sent = rig.calls[0].system + str(rig.calls[0].messages)
    assert "Shown task" in sent and "Shown answer" in sent and "${" not in sent


@pytest.mark.parametrize(
    ("signature", "module", "message"),
    [
        ("question -> answer", "ChainOfThought", "another kind of module"),
        ("question, hint -> answer", "Predict", "which of question, hint, answer are inputs"),
        (
            "question -> answer",
            "other.py:program",
            "with the fields question, answer, and this module has task, answer",
        ),
    ],
)
def test_a_state_that_does_not_fit_its_module_is_refused(rig, signature, module, message):
    Path("other.py").write_text('import dspy\nprogram = dspy.Predict("task -> answer")')
    with pytest.raises(SparringError, match=message):
        rig.run(*ALONE, f"programs.proposer.module={module}", tuned(dspy.Predict, signature, question="a", answer="b"))
