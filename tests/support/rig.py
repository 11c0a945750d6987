"""Runs sparring against the stand-in, through the API or as a command."""

import io
import json
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, redirect_stderr, redirect_stdout
from unittest.mock import patch

from sparring.api.config import compose
from sparring.api.plan import plan
from sparring.api.run import run
from sparring.cli.main import main
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings

RIGHT = "The river runs past the mill."
WRONG = "The stream runs past the mill."
WRONG_AGAIN = "The brook runs past the mill."
CHECKS = [{"kind": "includes", "words": ["river"]}]
OBJECTION = '<finding constraint="includes"></finding> The word is missing.\nREVISE'
APPROVAL = "I checked every rule.\nFINISHED"


def answer(sentence, closing=""):
    return f"Step by step.\n<answer>{sentence}</answer>\n{closing}".strip()


def is_critic(call):
    return "critic" in call.system[:40]


def seed_number(call):
    """-1 for the probe that asks whether a model is up."""
    return -1 if is_probe(call) else int(re.search(r"Task (\d+)", call.messages[0][1])[1])


def is_probe(call):
    return call.messages == [("user", "Say OK.")]


def turn_number(call):
    """How many times this seat has already spoken in this history."""
    return len(call.messages) // 2


def honest_critic(call):
    return APPROVAL if RIGHT in call.messages[-1][1] else OBJECTION


def mend_on_third_try(call):
    """Six turns: wrong, objection, wrong, objection, right, approval."""
    return honest_critic(call) if is_critic(call) else answer((WRONG, WRONG_AGAIN, RIGHT)[min(turn_number(call), 2)])


def right_at_once(call):
    return honest_critic(call) if is_critic(call) else answer(RIGHT)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def typed(*arguments):
    """Gives a command in this process, which spares a second of imports. Returns its status, output and errors."""
    out, errors = io.StringIO(), io.StringIO()
    status = 0
    with patch.object(sys, "argv", ["sparring", *arguments]), redirect_stdout(out), redirect_stderr(errors):
        try:
            main()
        except SystemExit as left:
            status = left.code or 0
    return status, out.getvalue(), errors.getvalue()


class Listener:
    wants_to_stop = False

    def __init__(self):
        self.news = []

    def tell(self, news):
        self.news.append(news)

    def watch(self, progress):
        pass


class Rig:
    def __init__(self, server, folder):
        self.server = server
        self.out = folder / "run"
        self.seed_file = folder / "seeds.jsonl"
        self.listener = Listener()
        self.seeds(1)

    def seeds(self, count=1, **columns):
        rows = (
            {"id": f"s{n}", "prompt": f'Task {n}: write a sentence with "river".', "checks": CHECKS} | columns
            for n in range(count)
        )
        self.seed_file.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def script(self, *replies):
        """Answer the calls with these, in order."""
        remaining = iter(replies)
        self.server.respond = lambda call: next(remaining)

    def overrides(self, *more):
        usual = ["proposer=claude", "critic=gpt", "task=file", f"task.path={self.seed_file}", f"out={self.out}"]
        given = {override.split("=")[0] for override in more}
        return [*(override for override in usual if override.split("=")[0] not in given), *more]

    def run(self, *overrides):
        return self.run_as_given(*self.overrides(*overrides))

    def run_as_given(self, *overrides):
        return run(compose("run", overrides, RunSettings), self.listener, "sparring run")

    def plan(self, *overrides):
        return plan(compose("plan", self.overrides(*overrides), RunSettings), self.listener, "sparring run")

    def debate(self, *overrides):
        """The transcript of a run with one seed."""
        assert self.run(*overrides).stopped is None
        (transcript,) = self.transcripts()
        return transcript

    def start(self, command, *overrides, **options):
        arguments = [sys.executable, "-m", "sparring", command, *self.overrides(*overrides)]
        return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)

    def command(self, command, *overrides, **options):
        """The exit status and all that was printed."""
        process = self.start(command, *overrides, **options)
        output = process.communicate(timeout=120)[0]
        assert "Traceback" not in output, output
        return process.returncode, output

    def typed(self, command, *overrides):
        """As `command`, in this process."""
        status, out, errors = typed(command, *self.overrides(*overrides))
        return status, out + errors

    def stored(self, query):
        with closing(sqlite3.connect(self.out / "journal.sqlite")) as journal:
            return journal.execute(f"SELECT {query}").fetchone()[0]

    def forget_transcripts(self):
        """So that the next run must replay its debates from the stored replies."""
        with closing(sqlite3.connect(self.out / "journal.sqlite")) as journal, journal:
            journal.execute("DELETE FROM debates")

    def transcripts(self):
        return list(read_transcripts(self.out))

    @property
    def calls(self):
        return self.server.calls

    @property
    def answered(self):
        return [call for call in self.server.calls if call.status == 200]
