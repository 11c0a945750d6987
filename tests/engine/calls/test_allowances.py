"""Pacing from the rate-limit headers, with no `rpm` or `tpm` given."""

import pytest

from sparring.engine.calls.allowances import Allowances
from tests.support.rig import right_at_once
from tests.support.standin.limits import RateLimit


@pytest.mark.parametrize(
    ("model", "unit", "limit", "left"),
    [("claude", "requests", 600, 27), ("claude", "tokens", 120_000, 5000), ("gpt", "tokens", 4_000_000, 170_000)],
)
def test_a_stated_limit_is_kept_to(rig, model, unit, limit, left):
    rig.seeds(10)
    rig.server.respond, rig.server.rate_limit = right_at_once, RateLimit(unit, limit, left)
    result = rig.run(f"proposer={model}", "protocol.review_passes=0")
    assert (result.statistics.verified, result.progress.errors) == (10, {})
    assert rig.calls[1].at - rig.calls[0].at > 0.2, "it waited for the margin that it keeps"


def calls_in_ten_minutes(others, latency_s):
    """Against a bucket of 60,000 tokens a minute, on a clock of its own: those that fitted, and those that did not."""
    allowances, left, pending, fitted, refused = Allowances(), 60_000.0, [], 0, 0
    allowances.learn({"tokens": (60_000, left)}, allowances.mark(0), 0)
    for now in (tick / 20 for tick in range(12_000)):
        left = min(60_000, left + 50 * (1 - others))
        for reply in [reply for reply in pending if reply[0] <= now]:
            pending.remove(reply)
            allowances.learn({"tokens": (60_000, reply[2])}, reply[1], now)
        if allowances.ready_at <= now:
            allowances.take(now, {"tokens": 400})  # a fifth too few
            fits = left >= 500
            left, fitted, refused = left - 500 * fits, fitted + fits, refused + (not fits)
            pending.append((now + latency_s * fits, allowances.mark(now), left))
    return fitted, refused


@pytest.mark.parametrize("others", [0, 0.5])
def test_replies_correct_for_low_estimates_and_for_the_accounts_other_users(others):
    fitted, refused = calls_in_ten_minutes(others, latency_s=2)
    assert fitted > 0.98 * (120 + 1200 * (1 - others))
    assert refused < 0.01 * fitted
