import re
from itertools import islice
from pathlib import Path

import pytest

from sparring.records import Outcome, SparringError
from sparring.tasks.long_context import ledger_seeds
from tests.support.program_replies import kinds, runs
from tests.support.rig import RIGHT, answer, turn_number

EXPLORER = ("protocol=nudge", "protocol.revisions=0", "programs.proposer.module=RLM")
DONE = runs(f"SUBMIT({answer(RIGHT)!r})")
# Solves the ledger's questions from their wording alone, in Python that the sandbox and CPython both run.
SOLVER = r"""
import re
rows = re.findall(r"Shipment (\d+): (\d+) crates of (\w+) from (\w+) to (\w+)", context)
route = re.search(r"of (\w+) from (\w+) to (\w+)", message)
heavy = re.search(r"of (\d+) crates or more went to (\w+)", message)
if route:
    alike = [int(row[1]) for row in rows if row[2:] == route.groups()]
    found = max(alike) if "largest" in message else sum(alike)
elif heavy:
    found = len([row for row in rows if int(row[1]) >= int(heavy.group(1)) and row[4] == heavy.group(2)])
else:
    found = [int(row[1]) for row in rows if row[0] in message][0]
"""


def test_the_ledgers_answers_are_exact_and_of_every_kind():
    seeds = list(islice(ledger_seeds(2000, 0), 24))
    assert {seed.columns["question_kind"] for seed in seeds} == {"lookup", "count", "sum", "largest"}
    for seed in seeds:
        names = {"context": seed.context, "message": seed.prompt}
        exec(SOLVER, names)
        assert str(names["found"]) == seed.answer
    assert seeds[0] == next(ledger_seeds(2000, 0)) and not {seed.id for seed in islice(ledger_seeds(2000, 1), 3)} & {
        seed.id for seed in seeds
    }


def test_an_rlm_answers_from_a_ledger_that_it_is_never_sent(rig):
    rig.server.respond = lambda call: runs(
        "SUBMIT(f'<answer>{found}</answer>')" if turn_number(call) else SOLVER + "print(found)"
    )
    result = rig.run_as_given("+experiment=long_context", "task.count=3", f"out={rig.out}")
    transcripts = rig.transcripts()
    assert [transcript.verified for transcript in transcripts] == [True] * 3
    assert len(transcripts[0].read_seed().context) > 500_000 > 20 * max(len(str(call.body)) for call in rig.calls)
    assert kinds(transcripts[0].turns[0]) == ["call", "tool:python"] * 2
    assert transcripts[0].turns[0].steps[1].result == transcripts[0].answer
    assert list(result.dataset.rows) == ["tools"]  # any other row would teach an answer that its prompt cannot give


def test_a_ledger_that_no_seat_reads_is_refused(rig):
    with pytest.raises(SparringError, match="No seat reads the ledger"):
        rig.run_as_given("+experiment=long_context", "programs.proposer.module=null")


def test_code_reaches_no_file_or_variable_of_the_host(rig):
    Path("private.txt").write_text("private words")
    rig.seeds(1, context="A river.")
    attempts = [
        f"print(open({str(Path('private.txt').resolve())!r}).read())",
        "import os\nprint(os.environ['ANTHROPIC_API_KEY'])",
        "x = 'a' * 10**10",
    ]
    rig.script(*map(runs, attempts), DONE)
    (turn,) = rig.debate(*EXPLORER).turns
    assert [step.failed for step in turn.steps if step.kind == "tool"] == [True, True, True, False]
    assert "private words" not in str(rig.calls[-1].messages)


def test_sub_calls_are_bounded_in_number_and_size_and_replay_in_any_order(rig):
    rig.seeds(1, context="A river. " * 40_000)
    code = [
        "import random\nprint(llm_query_batched(['part a', 'part b', 'part a']), random.random())",
        "llm_query(context)",
        "llm_query('one too many')",
    ]

    def respond(call):
        return [*map(runs, code), DONE][turn_number(call)] if call.system else call.messages[0][1].upper()

    rig.server.respond = respond
    overrides = (*EXPLORER, "programs.proposer.options.max_llm_calls=4")
    (turn,) = rig.debate(*overrides).turns
    batched, too_long, too_many, _ = (step.result for step in turn.steps if step.kind == "tool")
    assert batched.startswith("['PART A', 'PART B', 'PART A']")
    assert re.search("200,000 characters", too_long) and "limit exceeded" in too_many
    assert len(rig.calls) == 7 == kinds(turn).count("call")
    rig.forget_transcripts()
    assert rig.debate(*overrides).verified and len(rig.calls) == 7


def test_the_total_of_calls_holds_though_the_code_catches_the_error(rig):
    rig.seeds(1, context="A river.")
    loop = "for n in range(10):\n    try:\n        llm_query(str(n))\n    except BaseException:\n        pass"
    rig.server.respond = lambda call: runs(loop) if call.system else "Yes."
    assert rig.debate(*EXPLORER, "programs.proposer.max_calls=4").outcome is Outcome.EMPTY
    assert len(rig.calls) == 4
