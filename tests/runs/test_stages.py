"""`task.difficulty=auto`, and the stored runs from before it was the default."""

import shutil
import sys
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean

import pytest

from sparring.api.config import compose
from sparring.api.plan import plan
from sparring.cli.main import main
from sparring.records import SparringError
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings
from sparring.tasks.sentences import generator
from tests.support.rig import WRONG, answer
from tests.support.standin import Answer, Fault

ONE_TRY = ("protocol.max_turns=1", "dataset.views=[prompts]", "budget.usd=null")
CLAUDE = ("proposer=claude", "critic=gpt", *ONE_TRY)


@pytest.fixture
def proposers(rig, monkeypatch):
    """Each model passes less often as a prompt gets longer, and half the time at this many characters."""
    reach, witnesses, seed_for = {"anthropic": 400, "openai": 120}, {}, generator.seed_for

    def noting(task, puzzle, rng):
        seed = seed_for(task, puzzle, rng)
        witnesses[seed.prompt] = puzzle.witness
        return seed

    def respond(call):
        prompt = call.messages[0][1]
        passes = Random(prompt).random() < 1 / (1 + (len(prompt) / reach[call.dialect]) ** 3)
        return answer(witnesses.get(prompt, WRONG) if passes else WRONG)

    monkeypatch.setattr(generator, "seed_for", noting)
    rig.server.respond = respond


def seeds_in(run):
    return [each.seed for each in read_transcripts(run)]


def sweep(monkeypatch, *overrides):
    monkeypatch.setattr(sys, "argv", ["sparring", "run", "-m", "critic=gpt", *ONE_TRY, "out=swept", *overrides])
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 0
    return sorted(journal.parent for journal in Path("swept").glob("*/journal.sqlite"))


@pytest.mark.parametrize(("proposer", "usual_tiers"), [("claude", {"hard", "expert"}), ("gpt", {"easy", "medium"})])
def test_the_default_steers_a_strong_and_a_weak_proposer_to_half(rig, proposers, proposer, usual_tiers):
    result = rig.run_as_given(f"proposer={proposer}", *ONE_TRY, "task.count=200")
    later = list(read_transcripts(result.folder))[100:]
    assert (result.stopped, len(later), len(rig.calls)) == (None, 100, 200)
    assert 0.35 < mean(each.passed_at_once for each in later) < 0.65
    tiers = Counter(each.read_seed().columns["recipe"].partition("-")[0] for each in later)
    assert sum(tiers[tier] for tier in usual_tiers) > 60


def test_a_proposer_that_thinks_far_longer_on_harder_seeds_gets_easier_ones(rig, proposers):
    def later_pass_rate(out):
        result = rig.run_as_given(*CLAUDE, "task.count=100", f"out={out}")
        return mean(each.passed_at_once for each in list(read_transcripts(result.folder))[30:])

    def thinking(call):
        return Answer(respond(call), thinking="x" * (len(call.messages[0][1]) ** 2 // 40))

    steady, respond = later_pass_rate("steady"), rig.server.respond
    rig.server.respond = thinking
    assert later_pass_rate("thinking") > steady + 0.1


def test_a_run_that_is_planned_stopped_and_extended_has_the_seeds_of_one_that_was_not(rig, proposers):
    whole = rig.run_as_given(*CLAUDE, "task.count=40", "out=whole")
    rig.calls.clear()
    planned = plan(compose("plan", [*CLAUDE, "pilot=14", "out=parts"], RunSettings), rig.listener, "sparring run")
    assert (len(planned.pilot), planned.debates, len(rig.calls)) == (14, 100, 14)
    assert rig.run_as_given(*CLAUDE, "target.verified=9", "concurrency=1", "out=parts").stopped is None
    rig.run_as_given(*CLAUDE, "task.count=40", "out=parts")
    assert seeds_in(Path("parts")) == seeds_in(whole.folder) and len(rig.calls) == 40


def test_a_stage_stays_as_it_was_chosen_when_a_skipped_debate_is_finished_later(rig, proposers):
    respond = rig.server.respond
    rig.server.respond = lambda call: Fault.invalid("No.") if len(rig.calls) == 3 else respond(call)
    first = rig.run_as_given(*CLAUDE, "task.count=20", "concurrency=1")
    before = seeds_in(first.folder)
    assert (len(before), bool(first.stopped)) == (19, True)
    assert rig.run_as_given(*CLAUDE, "task.count=20").stopped is None
    assert set(before) < set(seeds_in(first.folder)) and len(rig.answered) == 20


def test_batches_go_through_the_stages(rig, proposers):
    result = rig.run_as_given(*CLAUDE, "task.count=12", "models.claude.batch=true")
    assert (result.stopped, result.progress.finished, len(rig.server.batches)) == (None, 12, 2)


@pytest.mark.slow
def test_ray_goes_through_the_same_stages(rig, proposers):
    alone = rig.run_as_given(*CLAUDE, "task.count=32", "out=alone")
    spread = rig.run_as_given(*CLAUDE, "task.count=32", "out=spread", "executor=ray", "ray.workers=2")
    assert spread.stopped is None and seeds_in(spread.folder) == seeds_in(alone.folder)


def test_the_jobs_of_a_sweep_share_their_seeds(rig, proposers, monkeypatch):
    strong, weak = sweep(monkeypatch, "proposer=claude,gpt", "task.count=32")
    assert seeds_in(strong) == seeds_in(weak) and "auto" in weak.name
    assert seeds_in(weak) != seeds_in(rig.run_as_given("proposer=gpt", *ONE_TRY, "task.count=32").folder)


@pytest.mark.slow
def test_a_run_follows_the_stages_of_the_run_whose_proposals_it_takes(rig, proposers):
    first = rig.run_as_given(*CLAUDE, "task.count=30", "out=first")
    second = rig.run_as_given(*CLAUDE, "task.count=30", "proposals=first", "out=second")
    assert seeds_in(second.folder) == seeds_in(first.folder) and len(rig.calls) == 30
    with pytest.raises(SparringError, match="lacks 5 of"):
        rig.run_as_given(*CLAUDE, "task.count=35", "proposals=first", "out=second")


@pytest.mark.parametrize("out", [(), ("out=mine",)])
def test_a_command_keeps_its_stored_hard_run(rig, proposers, out):
    stored = rig.run_as_given(*CLAUDE, "task.count=2", "task.difficulty=hard", *out)
    assert (rig.run_as_given(*CLAUDE, "task.count=2", *out).folder, len(rig.calls)) == (stored.folder, 2)


def test_a_later_hard_run_does_not_take_a_steered_runs_command(rig, proposers):
    steered = rig.run_as_given(*CLAUDE, "task.count=2")
    rig.run_as_given(*CLAUDE, "task.count=2", "task.difficulty=hard")
    assert rig.run_as_given(*CLAUDE, "task.count=2").folder == steered.folder


@pytest.mark.slow
def test_a_sweep_with_a_stored_hard_job_stays_hard_as_it_grows(rig, proposers, monkeypatch):
    stored = rig.run_as_given(*CLAUDE, "task.count=2", "task.difficulty=hard").folder
    shutil.copytree(stored, Path("swept", stored.name))
    old, new = sweep(monkeypatch, "proposer=claude,gpt", "task.count=2")
    assert seeds_in(old) == seeds_in(new) and len(rig.calls) == 4
