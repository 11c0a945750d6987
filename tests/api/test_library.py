import asyncio

import hydra
import pytest

import sparring
from sparring.api.ask import task_for
from sparring.records.parquet import read_transcripts
from tests.support.protocol_replies import voices
from tests.support.rig import CHECKS, RIGHT, right_at_once
from tests.support.standin import Fault

PAIR = ("proposer=claude", "critic=gpt")
QUERY = 'Is it "right", ever, to lie? ${oc.env:HOME}'


def test_one_call_runs_one_query_through_any_protocol_and_asking_again_is_free(rig):
    rig.server.respond = voices(score=[0.9])
    transcript = sparring.ask(QUERY, "protocol=dialectic", *PAIR)
    assert (transcript.prompt, transcript.outcome, transcript.verified) == (QUERY, sparring.Outcome.ACCEPTED, None)
    assert sparring.ask(QUERY, "protocol=dialectic", *PAIR) == transcript
    assert len(rig.calls) == 4


@pytest.mark.parametrize(("samples", "new_calls"), [(1, 0), (3, 2)])
def test_a_query_is_found_in_the_usual_folder_but_never_cuts_down_a_larger_run(rig, samples, new_calls):
    rig.server.respond = right_at_once
    earlier = sparring.run(*task_for("Task 0", checks=CHECKS), *PAIR, f"samples={samples}")
    assert sparring.ask("Task 0", *PAIR, checks=CHECKS).verified
    assert (len(list(read_transcripts(earlier.folder))), len(rig.calls)) == (samples, 2 * samples + new_calls)


def test_queries_run_side_by_side_and_the_plain_call_works_inside_a_running_loop(rig):
    rig.server.respond = right_at_once

    async def notebook():
        together = await asyncio.gather(*(sparring.ask_async(f"Task {n}", *PAIR, checks=CHECKS) for n in range(3)))
        return [*together, sparring.ask("Task 9", *PAIR, checks=CHECKS)]

    assert [(found.answer, found.verified) for found in asyncio.run(notebook())] == [(RIGHT, True)] * 4


def test_a_query_that_cannot_finish_raises_its_cause(rig):
    rig.script(Fault.wrong_key())
    with pytest.raises(sparring.SparringError, match="was refused"):
        sparring.ask(QUERY, *PAIR)


def test_a_cancelled_job_keeps_what_was_in_flight_and_goes_on_later(rig):
    rig.seeds(200)

    async def slow(call):
        await asyncio.sleep(0.05)
        return right_at_once(call)

    async def cancel_midway():
        job = asyncio.create_task(sparring.run_async(*rig.overrides("concurrency=2")))
        while len(rig.calls) < 6:
            await asyncio.sleep(0.01)
        job.cancel()
        await asyncio.gather(job, return_exceptions=True)

    rig.server.respond = slow
    asyncio.run(cancel_midway())
    assert len(rig.calls) < 400
    result = sparring.run(*rig.overrides())
    assert (result.stopped, result.statistics.verified, len(rig.calls)) == (None, 200, 400)


def test_a_call_from_inside_the_users_own_hydra_app_leaves_that_app_working(rig, tmp_path):
    (tmp_path / "theirs.yaml").write_text("colour: red")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert sparring.run(*rig.overrides()).stopped is None
        assert hydra.compose("theirs").colour == "red"
