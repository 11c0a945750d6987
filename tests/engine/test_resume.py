"""Nothing is lost and nothing is bought twice."""

import asyncio
import resource
import signal
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from sparring.records import Outcome, SparringError
from tests.support.rig import RIGHT, answer, is_critic, mend_on_third_try, right_at_once, seed_number, wait_until
from tests.support.standin import Answer, Fault

DEBATES, TURNS, SLOTS = 60, 6, 8


async def unhurried(call):
    await asyncio.sleep(0.02)
    return mend_on_third_try(call)


def assert_each_debate_once(rig, debates=DEBATES):
    transcripts = rig.transcripts()
    assert [transcript.seed_id for transcript in transcripts] == [f"s{n}" for n in range(debates)]
    assert all(transcript.verified and len(transcript.turns) == TURNS for transcript in transcripts)


@pytest.mark.parametrize(
    ("stops", "bought_again"),
    [
        ({1: signal.SIGKILL, 150: signal.SIGKILL}, SLOTS),
        ({1: signal.SIGINT, 100: signal.SIGTERM, 200: signal.SIGINT}, 0),
    ],
)
def test_a_stopped_run_goes_on_and_buys_again_only_what_was_in_flight(rig, stops, bought_again):
    rig.seeds(DEBATES)
    rig.server.respond = unhurried
    for calls, how in stops.items():
        process = rig.start("run", f"concurrency={SLOTS}")
        wait_until(lambda calls=calls: len(rig.calls) >= calls)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[0]
        assert process.returncode != 0
    result = rig.run()
    assert_each_debate_once(rig)
    assert len(rig.calls) <= DEBATES * TURNS + 2 * bought_again
    assert result.progress.spent_usd >= rig.server.billed_usd - 1e-9


def test_a_second_interrupt_gives_up_on_calls_in_flight_and_charges_them(rig):
    rig.script(Fault.hang())
    process = rig.start("run")
    wait_until(lambda: rig.calls)
    process.send_signal(signal.SIGINT)
    while "Stopping" not in process.stdout.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=15)[0]
    assert process.returncode == 130
    rig.server.respond = mend_on_third_try
    assert rig.run().unanswered_usd >= rig.calls[0].cost_usd > 0


def test_a_disk_that_takes_no_more_stops_the_run_and_loses_nothing(rig):
    rig.seeds(DEBATES)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    status, output = rig.command("run", f"concurrency={SLOTS}", preexec_fn=small_disk)
    assert status == 1
    assert "could not be written" in output
    assert 0 < len(rig.calls) < DEBATES * TURNS
    rig.run()
    assert_each_debate_once(rig)
    assert len(rig.calls) <= DEBATES * TURNS + SLOTS


def test_when_the_disk_fills_the_room_set_aside_stores_the_replies_in_flight(rig, monkeypatch):
    rig.seeds(DEBATES)
    rig.server.respond = unhurried

    class FillsUp(sqlite3.Connection):
        def execute(self, statement, *parameters):
            if statement.startswith("UPDATE run") and len(rig.calls) > 50 and (rig.out / ".spare").exists():
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(statement, *parameters)

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=FillsUp))
        assert "Make room" in rig.run(f"concurrency={SLOTS}").stopped
    assert (rig.run().unanswered_usd, len(rig.calls)) == (0, DEBATES * TURNS)
    assert not (rig.out / ".spare").exists()


def test_the_same_command_finds_the_same_folder_and_a_finished_run_makes_no_call(rig):
    first, second = rig.run("out=null"), rig.run("out=null")
    assert first.folder == second.folder
    assert first.folder.parent.name == "outputs"
    assert (len(rig.calls), second.stopped, second.statistics.verified) == (TURNS, None, 1)
    assert rig.run("out=null", "seed=1").folder != first.folder


def test_a_second_process_on_the_folder_is_refused(rig):
    rig.script(Fault.hang())
    process = rig.start("run")
    try:
        wait_until(lambda: rig.calls)
        with pytest.raises(SparringError, match="Another sparring"):
            rig.run()
    finally:
        process.kill()
        process.communicate()
    assert len(rig.calls) == 1


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ("models.claude.temperature=0.5", "seats.proposer.temperature"),
        ("critic=luna", "critic.id"),
        ("prompts.critic.long.system=Be kind", "prompts.critic.system"),
        ("protocol.referee=false", "protocol.referee"),
        ("seed=7", "seed"),
    ],
)
def test_a_different_run_in_the_same_folder_is_refused_and_nothing_changes(rig, change, key):
    rig.run()
    config = (rig.out / "config.yaml").read_text()
    with pytest.raises(SparringError, match=key):
        rig.run(change)
    assert (rig.out / "config.yaml").read_text() == config
    assert rig.run().statistics.verified == 1
    assert len(rig.calls) == TURNS


def test_a_folder_in_which_nothing_was_bought_takes_the_corrected_command(rig):
    assert rig.run("proposer=anthropic/claude-sonnet-9", "budget.usd=null").stopped
    assert rig.run().stopped is None


def test_only_new_debates_are_paid_for(rig):
    rig.seeds(5)
    rig.run("task.count=2")
    rig.run("task.count=2", "concurrency=3", "budget.usd=5", "models.gpt.rpm=6000", "dataset.system=none")
    assert len(rig.calls) == 2 * TURNS
    rig.run("task.count=3", "samples=2")
    assert len(rig.calls) == 6 * TURNS
    assert len({transcript.debate_id for transcript in rig.transcripts()}) == 6


def test_an_edited_row_is_a_new_seed_and_its_old_label_leaves_the_dataset(rig):
    rig.seeds(2)
    rig.run()
    rig.seed_file.write_text(rig.seed_file.read_text().replace('["river"]', '["sea"]', 1))
    rig.run()
    assert [transcript.verified for transcript in rig.transcripts()] == [False, True]
    assert {seed_number(call) for call in rig.calls[2 * TURNS :]} == {0}


def test_raising_max_tokens_redoes_only_what_was_cut_off(rig):
    rig.seeds(10)

    def half_are_wordy(call):
        wordy = not is_critic(call) and seed_number(call) % 2
        return Answer("Let me think. " * 100 + answer(RIGHT)) if wordy else right_at_once(call)

    rig.server.respond = half_are_wordy
    assert rig.run("models.claude.max_tokens=100").statistics.outcomes == {Outcome.SOLVED: 5, Outcome.CUT_OFF: 5}
    rig.run("models.claude.max_tokens=100")
    assert len(rig.calls) == 15
    result = rig.run("models.claude.max_tokens=1000")
    assert result.statistics.outcomes == {Outcome.SOLVED: 10}
    assert sorted(map(seed_number, rig.calls[15:])) == [1, 1, 3, 3, 5, 5, 7, 7, 9, 9]
    assert rig.stored("count(*) FROM replies") == 25
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)


def test_a_journal_from_a_later_version_is_refused(rig):
    rig.run()
    with closing(sqlite3.connect(rig.out / "journal.sqlite")) as journal:
        journal.execute("PRAGMA user_version = 99")
    with pytest.raises(SparringError, match="format version 99"):
        rig.run()


def test_a_folder_with_someone_elses_files_is_not_overwritten(rig):
    (rig.out / "dataset").mkdir(parents=True)
    with pytest.raises(SparringError, match="would replace its dataset"):
        rig.run()


def test_a_bad_last_row_is_found_before_any_call(rig):
    rig.seeds(500)
    with rig.seed_file.open("a") as file:
        file.write('{"prompt": "p", "checks": [{"kind": "rhymes"}]}\n')
    with pytest.raises(SparringError, match=r"501.*rhymes"):
        rig.run()
    assert not rig.calls


def test_a_checker_that_keeps_raising_stops_the_run_and_mending_it_costs_nothing(rig, tmp_path):
    rig.seeds(100)
    rig.server.respond = right_at_once
    checker = tmp_path / "mine.py"
    checker.write_text("def check(answer, row):\n    return row['absent']\n")
    settings = (f"task.checker={checker}:check", "concurrency=2", "protocol.review_passes=0")
    assert "keeps failing" in rig.run(*settings).stopped
    assert len(rig.calls) < 20
    assert not any(transcript.verified for transcript in rig.transcripts())
    checker.write_text("def check(answer, row):\n    return True\n")
    assert rig.run(*settings).statistics.verified == 100
    assert len(rig.calls) == 100
