import asyncio

import pytest

from sparring.engine.calls import batching
from sparring.models.batches import BatchApi
from sparring.models.interface import Cause, ModelError
from sparring.records import Outcome
from tests.support.rig import RIGHT, answer, is_critic, right_at_once, seed_number, wait_until
from tests.support.standin import Answer, Fault

BOTH = ("models.claude.batch=true", "models.gpt.batch=true")


@pytest.fixture(autouse=True)
def eager_polling(monkeypatch):
    monkeypatch.setattr(batching, "_FIRST_POLL_S", 0.01)
    monkeypatch.setattr(batching, "_FIRST_WAIT_FOR_ROOM_S", 0.02)
    monkeypatch.setattr(batching, "_TIME_TO_APPEAR_S", 0.01)


def direct(rig):
    return [call for call in rig.calls if not call.batched]


def said(transcripts):
    return [[(turn.heard, turn.text, turn.passed) for turn in transcript.turns] for transcript in transcripts]


def test_batches_give_the_same_debates_at_half_price_in_one_round_a_turn(rig):
    rig.seeds(30)
    result = rig.run(*BOTH)
    batched, billed = rig.transcripts(), rig.server.billed_usd
    assert result.stopped is None
    assert [call.dialect for call in direct(rig)] == ["anthropic", "openai"], "one lone call each"
    assert (len(rig.calls), len(rig.server.batches)) == (180, 6)
    assert result.progress.spent_usd == pytest.approx(billed)
    assert any("up to 8 rounds" in news for news in rig.listener.news)
    rig.out = rig.out.with_name("direct")
    assert billed == pytest.approx(rig.run().progress.spent_usd / 2, rel=0.05)
    assert said(batched) == said(rig.transcripts())


def test_one_seat_can_be_batched_while_the_other_is_not(rig):
    rig.seeds(10)
    assert rig.run("models.gpt.batch=true").statistics.verified == 10
    assert sum(map(is_critic, direct(rig))) == 1
    assert all(is_critic(call) for call in rig.calls if call.batched)


@pytest.mark.parametrize("model", ["claude", "gpt"])
def test_only_the_expired_part_of_a_batch_goes_out_again(rig, model):
    rig.seeds(101)

    def thirty_expire(call):
        return Fault.expired() if len(rig.server.batches) == 1 and seed_number(call) > 70 else right_at_once(call)

    rig.server.respond = thirty_expire
    result = rig.run(f"proposer={model}", *BOTH, "protocol.review_passes=0")
    assert [len(batch.calls) for batch in rig.server.batches] == [100, 30]
    assert len(direct(rig)) == 1
    assert result.statistics.verified == 101
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)


@pytest.mark.parametrize("model", ["claude", "gpt"])
def test_a_submitted_batch_survives_a_kill(rig, model):
    rig.seeds(20)
    rig.server.respond, rig.server.hold_batches = right_at_once, True
    settings = (f"proposer={model}", "protocol.review_passes=0")
    process = rig.start("run", *settings, *BOTH)
    wait_until(lambda: rig.server.batches and rig.stored("count(provider_id) FROM batches"))
    process.kill()
    process.communicate()
    rig.server.hold_batches = False
    result = rig.run(*settings)
    assert (result.statistics.verified, len(rig.calls), result.unanswered_usd) == (20, 20, 0)


@pytest.mark.parametrize("fault", [Fault.overloaded(), Fault.server_error(), Fault.gateway(503)])
@pytest.mark.parametrize("model", ["claude", "gpt"])
def test_a_batch_whose_receipt_is_lost_is_found_again(rig, model, fault):
    rig.seeds(5)
    rig.server.respond, rig.server.lost_receipts = right_at_once, [fault]
    result = rig.run(f"proposer={model}", *BOTH, "protocol.review_passes=0")
    assert (result.statistics.verified, len(rig.server.batches), result.unanswered_usd) == (5, 1, 0)
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)


def test_another_runs_batch_of_the_same_size_is_not_taken_for_a_lost_one(rig, monkeypatch):
    rig.seeds(5)
    rig.server.respond = lambda call: answer("A river of another run.")
    rig.run(*BOTH, "protocol.review_passes=0")
    submit, failures = BatchApi.submit, iter(range(5))

    async def down_for_a_while(api, requests, label):
        if next(failures, None) is not None:
            raise ModelError(Cause.OVERLOADED, "503", maybe_billed=True)
        return await submit(api, requests, label)

    monkeypatch.setattr(BatchApi, "submit", down_for_a_while)
    rig.server.respond, rig.out = right_at_once, rig.out.with_name("second")
    assert rig.run(*BOTH, "protocol.review_passes=0").unanswered_usd == 0
    assert [transcript.answer for transcript in rig.transcripts()] == [RIGHT] * 5


@pytest.mark.parametrize("seats", [BOTH, BOTH[:1]])
def test_rounds_are_sized_to_the_budget(rig, seats):
    rig.seeds(600)
    result = rig.run(*seats, "budget.usd=0.4", "models.claude.max_tokens=500", "models.gpt.max_tokens=500")
    assert "Raise budget.usd" in result.stopped
    assert result.statistics.cost_usd >= 0.9 * 0.4
    assert rig.server.billed_usd <= 0.4
    assert max(len(batch.calls) for batch in rig.server.batches) * 500 * 5e-6 <= 0.4


def test_a_round_is_split_to_the_providers_limits(rig, monkeypatch):
    monkeypatch.setattr(batching, "_MOST_CALLS", 4)
    rig.seeds(11)
    rig.server.respond = right_at_once
    assert rig.run(*BOTH, "protocol.review_passes=0").statistics.verified == 11
    assert [len(batch.calls) for batch in rig.server.batches] == [4, 4, 2]


@pytest.mark.parametrize("model", ["claude", "gpt"])
def test_an_overflow_or_a_line_separator_in_one_entry_spoils_no_other(rig, model):
    rig.seeds(4)
    odd = {1: Fault.context_overflow(), 2: "One\u2028two\x85. " + answer(RIGHT)}
    rig.server.respond = lambda call: odd.get(seed_number(call)) or right_at_once(call)
    result = rig.run(f"proposer={model}", *BOTH, "protocol.review_passes=0")
    assert result.statistics.outcomes == {Outcome.SOLVED: 3, Outcome.CONTEXT_OVERFLOW: 1}
    assert rig.transcripts()[2].turns[0].text == odd[2]


def test_batches_that_never_answer_stop_the_run(rig):
    rig.seeds(3)
    rig.server.respond = lambda call: Fault.expired() if call.batched else right_at_once(call)
    assert "gave no reply" in rig.run(*BOTH).stopped


@pytest.mark.parametrize("model", ["claude", "gpt"])
def test_a_batch_that_never_reached_the_provider_costs_nothing(rig, monkeypatch, model):
    rig.seeds(5)
    rig.server.respond = right_at_once
    submit = BatchApi.submit

    async def breaks_once(api, requests, label):
        monkeypatch.setattr(BatchApi, "submit", submit)
        raise ModelError(Cause.CONNECTION, "reset", maybe_billed=True)

    monkeypatch.setattr(BatchApi, "submit", breaks_once)
    result = rig.run(f"proposer={model}", *BOTH, "protocol.review_passes=0")
    assert (result.statistics.verified, result.unanswered_usd) == (5, 0)


@pytest.mark.parametrize("model", ["claude", "gpt"])
@pytest.mark.parametrize("fault", [Fault.error_in_200(), Fault.empty_200(), Fault.gateway()])
def test_an_entry_with_no_reply_is_charged_and_sent_again_alone(rig, model, fault):
    rig.seeds(5)
    rig.server.respond = lambda call: (
        fault if seed_number(call) == 2 and len(rig.server.batches) == 1 else right_at_once(call)
    )
    result = rig.run(f"proposer={model}", *BOTH, "protocol.review_passes=0")
    assert [len(batch.calls) for batch in rig.server.batches] == [4, 1]
    assert result.progress.spent_usd >= rig.server.billed_usd


def test_a_batch_that_the_provider_has_lost_is_named_and_can_be_written_off(rig, monkeypatch):
    rig.seeds(5)
    rig.server.respond = right_at_once
    submit = BatchApi.submit

    async def wrong_receipt(api, requests, label):
        return await submit(api, requests, label) + "-gone"

    monkeypatch.setattr(BatchApi, "submit", wrong_receipt)
    assert "models.claude.batch=false" in rig.run(*BOTH).stopped
    result = rig.run()
    assert result.statistics.verified == 5
    assert result.progress.spent_usd >= rig.server.billed_usd


def test_a_run_does_not_go_on_at_full_price_when_batches_reject_everything(rig):
    rig.seeds(60)
    rig.server.respond = lambda call: Fault.invalid("Not in batches") if call.batched else right_at_once(call)
    assert "Turn `batch` off" in rig.run(*BOTH, "concurrency=2").stopped
    assert len(direct(rig)) < 10


def test_bad_seeds_in_a_batch_are_tried_once_and_the_rest_finish(rig):
    rig.seeds(40)
    usual = rig.server.respond
    rig.server.respond = lambda call: Fault.invalid("Odd") if seed_number(call) % 8 == 7 else usual(call)
    assert rig.run(*BOTH).statistics.verified == 35
    assert sum(call.status == 400 for call in direct(rig)) == 5


GPT_ALONE = ("proposer=gpt", *BOTH, "protocol.review_passes=0", "budget.usd=null")


def test_openai_keeps_nothing_of_a_batch_and_its_commentary_is_no_part_of_the_answer(rig):
    rig.seeds(4)
    said = Answer(answer(RIGHT), commentary="Let me see.")
    rig.server.respond = lambda call: Fault.expired() if len(rig.calls) == 4 and seed_number(call) == 3 else said
    rig.run(*GPT_ALONE)
    assert [call.body["store"] for call in rig.calls] == [False] * 5
    assert rig.server.files == {}
    turn = rig.transcripts()[1].turns[0]
    assert (turn.text, turn.thinking) == (answer(RIGHT), "Let me see.")


def test_batches_wait_for_the_room_that_earlier_ones_hold(rig, monkeypatch):
    monkeypatch.setattr(batching, "_MOST_CALLS", 20)
    rig.seeds(121)

    async def slowly(call):
        rig.server.queue_limit = rig.server.queue_limit or 30 * len(call.system + call.messages[0][1]) // 4
        await asyncio.sleep(0.1)
        return right_at_once(call)

    rig.server.respond = slowly
    result = rig.run(*GPT_ALONE)
    taken = [len(batch.calls) for batch in rig.server.batches if not batch.errors]
    assert (result.statistics.verified, sum(taken), rig.server.files) == (121, 120, {})
    assert len(taken) < len(rig.server.batches) <= 16


def test_batches_wait_for_the_room_that_other_programs_hold_and_then_grow_again(rig):
    rig.seeds(41)
    rig.server.respond, rig.server.queue_limit, rig.server.queued_by_others = right_at_once, 10**6, 10**6
    assert "no room for a batch" in rig.run(*GPT_ALONE, "models.gpt.patience_s=0.1").stopped
    assert len(rig.server.batches) < 10
    rig.server.queued_by_others = 0
    assert rig.run(*GPT_ALONE).statistics.verified == 41
    assert (len(rig.server.batches[-1].calls), len(rig.calls)) == (40, 41)


def test_a_batch_of_refusals_stops_the_run_and_can_be_tried_again(rig):
    rig.seeds(30)
    rig.server.respond = lambda call: Answer(refusal=True) if call.batched else right_at_once(call)
    assert "refused 20 debates in a row" in rig.run(*GPT_ALONE).stopped
    rig.server.respond = right_at_once
    assert rig.run(*GPT_ALONE).statistics.verified == 30
