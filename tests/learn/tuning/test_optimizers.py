import json

import pytest

from sparring.learn.prompts_file import read_prompts_file
from tests.support.rig import APPROVAL, OBJECTION
from tests.support.standin import Answer
from tests.support.tuning import HINT, SMALL, Moody, World, is_critic, is_writer, replies_shown, task_of, tune


@pytest.mark.parametrize("name", SMALL)
def test_each_optimiser_finds_the_gain_without_seeing_a_held_out_seed(rig, name):
    rig.server.respond = Moody()
    result = tune(rig, name)
    assert result.stopped is None
    comparison = result.tuned.comparison
    assert comparison.changes["verified"].after == 1 and comparison.finding == "gain"
    assert read_prompts_file(str(result.tuned.file)) == result.tuned.prompts
    assert result.spent_usd == pytest.approx(rig.server.billed_usd)

    record = json.loads((rig.out / "prompts.result.json").read_text())
    held_out = {int(seed[1:]) for seed in record["held_out_seeds"]}
    assert len(held_out) == 12 and not set(record["held_out_seeds"]) & set(record["tuning_seeds"])
    told_to_writer = "".join(str(call.body) for call in rig.calls if is_writer(call))
    assert not [n for n in held_out if f"Task {n}:" in told_to_writer + result.tuned.file.read_text()]
    debating = [call for call in rig.calls if not is_writer(call)]
    sides = [task_of(call) in held_out for call in debating]
    assert sides == sorted(sides)
    for call in debating:
        assert str(call.messages).count(f"Task {task_of(call)}:") == 1
        assert is_critic(call) or all("The river" in reply for reply in replies_shown(call))


@pytest.mark.parametrize("name", ["bootstrap", "gepa"])
def test_run_sends_byte_for_byte_what_was_tuned(rig, name, tmp_path):
    rig.server.respond = World(repeats_itself=True)
    file = tune(rig, name).tuned.file
    tuning = {repr((call.system, call.messages)) for call in rig.calls}
    held_out = json.loads((rig.out / "prompts.result.json").read_text())["held_out_seeds"]
    rig.calls.clear()
    assert rig.run(f"prompts_file={file}", "protocol.max_turns=2", f"out={tmp_path / 'next'}").stopped is None
    running = [call for call in rig.calls if f"s{task_of(call)}" in held_out]
    assert len(running) == 24 and {repr((call.system, call.messages)) for call in running} <= tuning
    assert all(HINT in call.system or replies_shown(call) for call in running if not is_critic(call))
    # Some of these seeds gave the demonstrations, and are not shown their own.
    assert all(str(call.messages).count(f"Task {task_of(call)}:") == 1 for call in rig.calls)


def test_gepa_reads_the_checkers_findings_and_never_a_gold_answer(rig):
    rig.seeds(40, checks=[], answer="73519")
    world = World()
    rig.server.respond = lambda call: world(call) if is_writer(call) else "<answer>12</answer>"
    result = tune(rig, "gepa")
    reflections = [call.messages[-1][1] for call in rig.calls if is_writer(call)]
    assert "a program checked the answer, and found" in reflections[0]
    assert any("the verdict could not be read" in text for text in reflections)
    assert "73519" not in str([call.body for call in rig.calls])
    assert not result.tuned.changed and result.tuned.comparison.finding == "no_gain"


@pytest.mark.slow
def test_simba_takes_no_demonstration_from_a_wrong_turn_of_a_good_debate(rig):
    world = Moody()
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else world(call)
    tune(rig, "simba", "protocol.max_turns=4", "optimizer.steps=3")
    critics = [call for call in rig.calls if is_critic(call) and replies_shown(call)]
    assert critics
    for call in critics:
        assert all("The river" in heard for _, heard in call.messages[: 2 * len(replies_shown(call)) : 2])


@pytest.mark.slow
def test_bootstrap_shows_a_critic_both_kinds_of_verdict(rig):
    seats = tune(rig, "bootstrap", "optimizer.demonstrations=12", "seeds.tuning=12").tuned.prompts.seats
    verdicts = {("The river" in shown.heard, shown.reply) for shown in seats["critic"].demonstrations}
    assert verdicts == {(True, APPROVAL), (False, OBJECTION)}


def test_bootstrap_does_not_teach_a_critic_to_approve_of_everything(rig):
    world = World()
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else world(call)
    assert tune(rig, "bootstrap", "seeds.tuning=16").tuned.changed == ["proposer"]


def test_a_critic_is_tuned_on_the_very_proposals_that_the_first_one_judged(rig):
    world = World()
    rig.server.respond = lambda call: APPROVAL if is_critic(call) and HINT not in call.system else world(call)
    tuned = tune(rig, "copro", "tune=[critic]").tuned
    assert tuned.changed == ["critic"] and tuned.comparison.changes["verdicts"].after == 1
    proposals = [task_of(call) for call in rig.calls if not (is_writer(call) or is_critic(call))]
    assert len(proposals) == len(set(proposals)) == 20


@pytest.mark.slow
def test_a_prompt_file_is_the_starting_point(rig, tmp_path):
    start = tmp_path / "mine.yaml"
    start.write_text(f"seats: {{proposer: {{instruction: {HINT}}}}}")
    tuned = tune(rig, "bootstrap", f"prompts_file={start}").tuned
    assert tuned.prompts.seats["proposer"].instruction == HINT and tuned.prompts.seats["proposer"].demonstrations
    assert tuned.comparison.changes["verified"].before == 1 and tuned.comparison.finding == "no_gain"


def test_a_writer_that_ignores_the_form_still_gives_candidates(rig):
    world = World()
    rig.server.respond = lambda call: f"Use answer tags. {HINT}" if is_writer(call) else world(call)
    assert tune(rig, "copro", "tune=[proposer]").tuned.prompts.seats["proposer"].instruction.endswith(HINT)


def test_a_blank_reply_from_the_writer_is_asked_for_again(rig):
    world, blanks = World(), iter(["", Answer(refusal=True), Answer("[[ ## new_instruction ## ]]\nBe", cut_off=True)])
    rig.server.respond = lambda call: next(blanks, world(call)) if is_writer(call) else world(call)
    instruction = tune(rig, "gepa").tuned.prompts.seats["proposer"].instruction
    assert instruction.startswith(f"Put the answer between <answer> and </answer> & stop. {HINT}")


def test_simba_adds_the_writers_advice_as_a_rule(rig):
    rig.server.respond = Moody()
    instruction = tune(rig, "simba", "optimizer.demonstrations=0").tuned.prompts.seats["proposer"].instruction
    assert instruction.startswith("Write a worked solution") and HINT in instruction


def test_a_reply_that_depends_on_its_seeds_own_system_prompt_is_no_demonstration(rig):
    rows = (json.loads(line) for line in rig.seed_file.read_text().splitlines())
    rig.seed_file.write_text("\n".join(json.dumps(row | {"system": f"You are {row['id']}."}) for row in rows))
    assert not tune(rig, "bootstrap").tuned.changed


def test_a_fault_of_our_own_aborts_and_is_not_scored(rig, monkeypatch):
    monkeypatch.setattr("sparring.learn.tuning.adapter.parts_of", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in tune(rig, "simba").stopped
