import logging
import threading
from pathlib import Path

import pytest

from sparring.runs import log as run_log
from tests.support.rig import right_at_once
from tests.support.standin import Fault


def test_the_log_says_what_happened_and_holds_no_prompt_and_no_key(rig):
    rig.seeds(3)

    def respond(call):
        prompt = call.messages[0][1]
        return Fault.invalid(f"We cannot take {prompt}") if "Task 2" in prompt else right_at_once(call)

    rig.server.respond = respond
    rig.run()
    rig.server.respond = lambda call: Fault.wrong_key()
    rig.run()
    rig.server.respond = right_at_once
    rig.run()
    log = (rig.out / "run.log").read_text()
    starts, stops = ([line for line in log.splitlines() if word in line] for word in ("Started: ", "Stopped: "))
    assert len(starts) == 3 and "a cap of $10.00" in starts[0]
    assert "could not be finished" in stops[0] and "2 of 3 debates finished" in stops[0]
    assert "Seed 's2' was skipped" in log
    assert "key" in stops[1]
    assert "All is done. 3 of 3 debates finished, 3 verified. Spent $0.0" in stops[2]
    assert not any(secret in log for secret in ("Task", "river", rig.server.env["ANTHROPIC_API_KEY"]))


@pytest.mark.parametrize("culprit", ["checker", "provider"])
def test_the_reason_for_a_stop_quotes_no_prompt(rig, culprit):
    rig.seeds(30)
    Path("mine.py").write_text("def check(answer, row):\n    raise ValueError(row['prompt'])\n")
    if culprit == "provider":
        rig.server.respond = lambda call: Fault.invalid(f"We cannot take {call.messages[0][1]}")
    assert "Task" in rig.run("task.checker=mine.py:check").stopped
    log = (rig.out / "run.log").read_text()
    assert "Task" not in log and ("The checker keeps failing." if culprit == "checker" else "proposer (") in log


def test_the_log_is_bounded_and_holds_only_its_own_run(tmp_path, monkeypatch):
    monkeypatch.setattr(run_log, "MOST_BYTES", 2000)
    log = logging.getLogger("sparring.engine")
    with run_log.logging_to(tmp_path):
        for number in range(500):
            log.info("Wait %d", number)
        other = threading.Thread(target=log.info, args=("Another run",))
        other.start()
        other.join()
    log.info("Afterwards")
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 4000
    assert (tmp_path / "run.log").read_text().endswith("Wait 499\n")
