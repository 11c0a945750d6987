"""Follows a page as its reader would, in one folder and in this process, at a small size."""

import ast
import asyncio
import doctest
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

from sparring.cli.main import main
from tests.docs.examples import ROOT

# Commands that are not run, each with the reason.
NOT_RUN = {
    r"^(pip|sudo apt-get|source|python3 -m venv) ": "it installs or activates; tests/test_install.py installs for real",
    r"^export \w+=": "the test sets the stand-ins' keys",
    r"executor=ray": "it needs a cluster; tests/executors starts one",
    r"hydra/launcher=": "its jobs are other processes, which would open real models; tests/sweeps covers launchers",
}
SEEDS = 8
_COUNT = re.compile(r"""((?:task\.count|target\.verified|score\.count)["']?(?:=|: ))(\d+)""")
_STUDENT = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SMALL = {
    "optimize": ["seeds.tuning=4", "seeds.held_out=2"],
    "finetune": ["score.count=2", "score.max_tokens=4"],
}
# A run that the reader has made already, as outputs/NAME.
_ANY_RUN = re.compile(r"(?<!out=)\b(?:outputs/(?:[A-Z]+|[a-z])|RUN)\b")
_ROWS = [
    {"question": f"What is {n} times {n + 1}?", "answer": str(n * n + n), "city": "Oslo", "response": "12"}
    for n in range(3, 7)
]
_CHOICES = {"choice1": "It rained.", "choice2": "It was dry.", "answer": "A"}
# Files that the pages leave to the reader.
OWN_FILES = {
    "seeds.csv": "question,answer,city\n" + "".join(f"{row['question']},{row['answer']},Oslo\n" for row in _ROWS),
    "exam.csv": "question\nWhat is the capital of Norway?\n",
    **dict.fromkeys(["seeds.jsonl", "train.jsonl", "answers.jsonl"], "".join(json.dumps(row) + "\n" for row in _ROWS)),
    "ORG/NAME/test.jsonl": json.dumps({"question": "What is the capital of Peru?", "answer": "Lima"}),
    "ORG/NAME/README.md": "---\nconfigs: [{config_name: main, data_files: [{split: test, path: test.jsonl}]}]\n---\n",
    "quiz.jsonl": json.dumps({"question": "Which is a metal?", "choices": ["Iron", "Neon"], "answer": 0}),
    "copa.jsonl": json.dumps({"premise": "The road was wet.", "question": "cause", **_CHOICES}),
    "fixed.py": "def check(answer, row):\n    return bool(answer)\n",
}


class Reader:
    """`student` gives the folder of a tiny model with random weights."""

    def __init__(self, student):
        self._student, self._names = student, {"__name__": "__main__"}
        for name, text in OWN_FILES.items():
            self.file(text, name)

    def follow(self, example):
        if example.kind == "file":
            self.file(example.text, example.name)
        else:
            getattr(self, example.kind)(example.text)

    def file(self, text, name):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        if name.endswith(".py"):
            ast.parse(text)

    def json(self, text):
        """One value, or one on each line."""
        while text := text.strip():
            text = text[json.JSONDecoder().raw_decode(text)[1] :]

    def yaml(self, text):
        yaml.safe_load(text)

    def python(self, code):
        code = self._prepared(code)
        if code.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(code, self._names, "snippet", None, 0)
            assert not doctest.DocTestRunner().run(test).failed
        elif waiting := eval(compile(code, "<snippet>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), self._names):
            asyncio.run(waiting)

    def command(self, line):
        if any(re.search(pattern, line) for pattern in NOT_RUN):
            return
        program, *arguments = shlex.split(self._prepared(line), comments=True)
        if program == "make":
            self._make(arguments)
        elif program == "python":
            self.python((ROOT / arguments[0]).read_text())
        else:
            assert program == "sparring", "run it, or give the reason in NOT_RUN"
            self._sparring(*arguments)

    def _make(self, arguments):
        """Of a target that tests or measures, this shows only that it exists."""
        recipe = subprocess.run(["make", "--dry-run", "--silent", *arguments], cwd=ROOT, capture_output=True, text=True)
        assert recipe.returncode == 0, recipe.stderr
        for line in re.findall(r"^\.venv/bin/(sparring .*)", recipe.stdout, re.MULTILINE):
            self.command(line)

    def _sparring(self, command, *arguments):
        given = dict(argument.partition("=")[::2] for argument in arguments)
        small = list(_SMALL.get(command, ()))
        if command in ("run", "plan"):
            small.append(f"task.count={SEEDS}")
        if command == "finetune":
            small.append(f"student={self._student()}")
        small = [setting for setting in small if setting.partition("=")[0] not in given]
        self._as_typed(command, *arguments, *small)

    def _as_typed(self, *arguments):
        sys.argv = ["sparring", *arguments]
        try:
            main()
        except SystemExit as exit:
            assert not exit.code, f"its exit status is {exit.code}"

    def _prepared(self, text):
        for folder in _ANY_RUN.findall(text):
            if not Path(folder).exists():
                self._make_run(folder)
        if re.search(r"student=|tokenizer=|Trainer\(", text):
            text = re.sub(rf"{_STUDENT}|ORG/MODEL", str(self._student()), text)
        return _COUNT.sub(lambda count: f"{count[1]}{min(int(count[2]), SEEDS)}", text)

    def _make_run(self, folder):
        sweep = ["-m", "protocol=critic_pair,nudge"] if "SWEEP" in folder else []
        settings = ["proposer=claude", "critic=gpt", "task.difficulty=easy", "dataset.splits.test=0.3"]
        self._as_typed("run", *settings, f"task.count={2 * SEEDS}", f"out={folder}", *sweep)
