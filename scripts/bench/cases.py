"""What the `commands` table times: each command, protocol, seed format and export, and the Python API."""

import sys
from typing import NamedTuple, get_args

from sparring.api.config import protocols
from sparring.cli.main import COMMANDS
from sparring.curate.settings import Format
from sparring.curate.views import VIEWS

SEED_FORMATS = ("jsonl", "json", "csv", "parquet", "xlsx")
HOSTED = "proposer=claude critic=gpt budget.usd=null"
STORED_DEBATES = 500
_FROM_FILE = f"{HOSTED} task=file task.path=seeds.jsonl task.count={{n}}"
_RUN_IN_PYTHON = "import sys, sparring; assert not sparring.run(*sys.argv[1:]).stopped"
_ASK_IN_PYTHON = "import sys, sparring; [sparring.ask(f'Is {n} big?', *sys.argv[2:]) for n in range(int(sys.argv[1]))]"
_OWN_PARTS = """
import sys, pandas, sparring
seeds = pandas.read_json("seeds.jsonl", lines=True, nrows=int(sys.argv[1]))[["prompt"]]
assert not sparring.run(*sys.argv[2:], seeds=seeds, checker=lambda answer, row: len(answer.split()) > 8).stopped
"""
_CHECK_WORKING = """
import sys
from sparring.checks import false_claims
for n in range(2, int(sys.argv[1]) + 2):
    steps = f"Each of {n} crates holds 12 jars, so {n} × 12 = {n * 12} jars. At $3 each, {n * 12} × $3 = ${n * 36:,}."
    assert not false_claims(f"{steps} The(3) old(3) lantern(7) still(5) burns(5).")
"""
_TEMPLATE = "task.template='Solve:{{{{question}}}}{{{{choices|lettered}}}}'"


class Case(NamedTuple):
    name: str
    unit: str
    small: int  # it is also run at ten times this; 0 where it has no size
    arguments: str  # {n} is the size; `stored` is a finished run of STORED_DEBATES, or ten times as many
    program: tuple[str, ...] = (sys.executable, "-m", "sparring")
    exit_status: int = 0


def _run(name, small, settings):
    return Case(name, "debates", small, f"run {settings} out=out")


def _from_stored(name, arguments):
    return Case(name, "debates", STORED_DEBATES, arguments)


CASES = (
    Case("--help", "", 0, "--help"),
    *(Case(f"{command} --help", "", 0, f"{command} --help") for command in COMMANDS),
    *(Case(f"{command}, config error", "", 0, f"{command} +mistyped=1", exit_status=1) for command in COMMANDS),
    _run("run, hard seeds", 500, f"{HOSTED} task.difficulty=hard task.count={{n}}"),
    _run("run, steered seeds", 500, f"{HOSTED} task.difficulty=auto task.count={{n}}"),
    _from_stored("run, already finished", f"run {_FROM_FILE} out=stored"),
    _from_stored("plan", f"plan {_FROM_FILE} out=out"),
    Case("sweep of 4 jobs", "debates a job", 100, f"run -m {_FROM_FILE} seed=0,1,2,3 budget.sweep_usd=null out=out"),
    *(_run(f"protocol={name}", 50, f"{_FROM_FILE} protocol={name}") for name in protocols() if name != "custom"),
    _run("ChainOfThought proposer", 50, f"{_FROM_FILE} programs.proposer.module=ChainOfThought"),
    _run("tool_critic", 50, f"{_FROM_FILE} experiment=tool_critic"),
    _run("long_context", 10, "experiment=long_context budget.usd=null task.count={n}"),
    *(
        Case(f"check, .{kind}", "rows", 2000, f"check task.path=seeds.{kind} task.count={{n}} out=out.jsonl")
        for kind in SEED_FORMATS
    ),
    Case("check, options", "rows", 2000, "check task.path=options.jsonl task.count={n} out=out.jsonl"),
    Case(
        "check, a template", "rows", 2000, f"check task.path=options.jsonl task.count={{n}} {_TEMPLATE} out=out.jsonl"
    ),
    Case("check, maths", "rows", 200, "check task.path=maths.jsonl task.count={n} out=out.jsonl"),
    Case("check, code", "rows", 40, "check task.path=code.jsonl task.count={n} out=out.jsonl"),
    Case("checked working", "solutions", 2000, "{n}", (sys.executable, "-c", _CHECK_WORKING)),
    _from_stored("export", "export runs=[stored] out=out"),
    *(
        _from_stored(f"export, {view} alone", f"export runs=[stored] out=out dataset.views=[{view}]")
        for view in VIEWS
        if view != "tools"
    ),
    *(_from_stored(f"export, {name}", f"export runs=[stored] out=out format={name}") for name in get_args(Format)),
    _from_stored("export, recheck", "export runs=[stored] out=out recheck=true"),
    _from_stored("report", "report runs=[stored] out=out"),
    _from_stored("push", "push runs=[stored] hub.repo=bench/size-{n}"),
    _from_stored("playbook", "playbook runs=[stored] teacher=claude out=out"),
    Case("optimize", "seeds", 20, f"optimize {HOSTED} task.count=1000 seeds.tuning={{n}} seeds.held_out={{n}} out=out"),
    Case("ask", "", 0, f"ask Why? {HOSTED} out=out"),
    Case("sparring.run", "debates", 500, f"{_FROM_FILE} out=out", (sys.executable, "-c", _RUN_IN_PYTHON)),
    Case(
        "sparring.run, seeds and checker", "debates", 500, f"{{n}} {HOSTED} out=out", (sys.executable, "-c", _OWN_PARTS)
    ),
    Case("sparring.ask", "queries", 2, f"{{n}} {HOSTED}", (sys.executable, "-c", _ASK_IN_PYTHON)),
)
