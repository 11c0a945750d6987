import pytest

from tests.support.rig import OBJECTION, WRONG, answer, is_critic, mend_on_third_try, right_at_once
from tests.support.standin import Answer, Fault


def test_a_plan_predicts_the_run_and_the_run_reuses_its_pilot(rig):
    rig.seeds(100)
    rig.server.respond = lambda call: Answer(mend_on_third_try(call), thinking="hmm " * 200)
    plan = rig.plan()
    assert (len(rig.calls), plan.debates, plan.advice) == (20 * 6, 100, [])
    thinking_usd = sum(call.usage.reasoning for call in rig.calls) * 10 / 1e6
    assert plan.thinking_share == pytest.approx(thinking_usd / rig.server.billed_usd)
    assert rig.plan().usd == plan.usd
    rig.run()
    assert len(rig.calls) == 100 * 6
    assert rig.server.billed_usd == pytest.approx(plan.usd, rel=0.02)


def test_a_plan_allows_for_rate_limits_batches_and_the_budget(rig):
    rig.seeds(1000)
    full_price = rig.plan("pilot=2").usd
    assert rig.plan("pilot=2", "models.gpt.rpm=100").seconds == pytest.approx(3000 / 100 * 60)
    batched = rig.plan("pilot=2", "models.gpt.batch=true", "models.claude.batch=true", "budget.usd=1")
    assert batched.usd == pytest.approx(full_price / 2)
    assert "would stop the run" in batched.advice[0]
    assert "rounds" in batched.advice[1]


@pytest.mark.parametrize(
    ("respond", "advice"),
    [
        (right_at_once, "too easy"),
        (lambda call: OBJECTION if is_critic(call) else answer(WRONG), "too hard"),
        (lambda call: Answer("And so", cut_off=True), "cut off"),
    ],
)
def test_a_plan_says_what_is_wrong_with_the_job(rig, respond, advice):
    rig.seeds(5)
    rig.server.respond = respond
    assert any(advice in line for line in rig.plan().advice)


def test_a_plan_tries_the_users_checker_on_nonsense(rig, tmp_path):
    (tmp_path / "lax.py").write_text("def check(answer, row):\n    return True\n")
    advice = " ".join(rig.plan("task.checker=lax.py:check").advice)
    assert "passes an empty answer" in advice
    assert "passes the prompt itself" in advice


def test_the_command_prints_debates_and_projections_or_the_cause_of_a_stop(rig):
    rig.seeds(40)
    rig.script(Fault.wrong_key())
    status, output = rig.typed("plan")
    assert (status, "was refused" in output) == (1, True)
    rig.server.respond = mend_on_third_try
    status, output = rig.typed("plan", "pilot=4")
    assert status == 0
    for expected in ("true objection", "Projected for 40 debates", "thinking is", "none cut off", "Rows"):
        assert expected in output


def test_a_plan_projects_one_prompt_for_each_seed_however_many_samples(rig):
    rig.seeds(50)
    assert rig.plan("samples=4", "pilot=4").rows["prompts"] == 50
