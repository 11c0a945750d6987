"""Rows of our own making, in the column layouts of public datasets."""

import csv
import json

import pandas as pd
import pytest

from sparring.records import Message, Seed, SparringError
from sparring.tasks import read_seeds
from tests.support.seed_files import read, task

Q, METALS = "Which is a metal?", ["Neon", "Iron", "Chalk"]
ASKED = f"{Q}\n\nA) Neon\nB) Iron\nC) Chalk"
CHOICE = [{"kind": "choice"}]
STORY = "Tin melts at a low heat."
PROOF = "Suppose that it were not so. Then the sum would be odd, which it is not."


def said(*texts, first="user"):
    roles = [first, *["assistant", "user"] * 3] if first == "user" else [first, *["user", "assistant"] * 3]
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]


def aliases(*names):
    return [{"kind": "short_text", "aliases": list(names)}]


@pytest.fixture
def seeds(tmp_path):
    def of(*rows, **settings):
        return read(tmp_path / "seeds.jsonl", "\n".join(map(json.dumps, rows)), **settings)

    return of


SHAPES = {
    "MATH": ({"problem": Q, "solution": r"So \boxed{2}.", "level": "Level 1"}, Q, r"So \boxed{2}.", []),
    "MATH-500": ({"problem": Q, "solution": PROOF, "answer": "2"}, Q, "2", []),
    "AIME": ({"ID": "I-1", "Problem": Q, "Solution": PROOF, "Answer": 33}, Q, "33", []),
    "NuminaMath": ({"problem": Q, "solution": r"\boxed{2}", "messages": said(Q, PROOF)}, Q, r"\boxed{2}", []),
    "OlympiadBench": ({"question": Q, "context": None, "solution": [PROOF], "final_answer": ["$n$"]}, Q, "$n$", []),
    "DAPO": ({"prompt": said(Q), "reward_model": {"ground_truth": "34"}, "extra_info": {"index": "a"}}, Q, "34", []),
    "Tulu": ({"messages": said(Q), "ground_truth": "4", "dataset": "gsm8k"}, Q, "4", []),
    "BBH": ({"input": Q, "target": "(B)"}, Q, "(B)", []),
    "SVAMP": ({"Body": STORY, "Question": Q, "Answer": "3", "Equation": "1 + 2"}, f"{STORY}\n\n{Q}", "3", []),
    "BoolQ": ({"question": Q, "passage": STORY, "answer": True}, f"{STORY}\n\n{Q}", "true", aliases("yes")),
    "SQuAD": (
        {"title": "Tin", "context": STORY, "question": Q, "answers": {"text": ["Tin", "Tin"], "answer_start": [0, 0]}},
        f"{STORY}\n\n{Q}",
        "Tin",
        [],
    ),
    "TriviaQA": (
        {"question": Q, "question_id": "t1", "answer": {"aliases": ["Sn", "Tin"], "value": "Tin", "type": "Entity"}},
        Q,
        "Tin",
        aliases("Sn"),
    ),
    "Search-R1": ({"prompt": said(Q), "golden_answers": ["Tin", "Sn"]}, Q, "Tin", aliases("Sn")),
    "Alpaca": ({"instruction": Q, "input": "a", "output": PROOF, "text": f"### {Q} a {PROOF}"}, f"{Q}\n\na", None, []),
    "Dolly": ({"instruction": Q, "context": STORY, "response": PROOF}, f"{STORY}\n\n{Q}", None, []),
    "UltraChat": ({"prompt": Q, "prompt_id": "u", "messages": said(Q, "Tin.", "And why is that?")}, Q, None, []),
    "MMLU-Pro": ({"question": Q, "options": METALS, "answer": "B", "answer_index": 1}, ASKED, "B", CHOICE),
    "MMLU's columns": (
        {"input": Q, "A": "Neon", "B": "Iron", "C": "Chalk", "D": "", "target": "B"},
        ASKED,
        "B",
        CHOICE,
    ),
    "ARC": ({"question": Q, "choices": {"text": METALS, "label": list("123")}, "answerKey": "2"}, ASKED, "B", CHOICE),
    "CommonsenseQA": (
        {
            "question": {"stem": Q, "choices": [{"label": a, "text": b} for a, b in zip("ABC", METALS, strict=True)]},
            "answerKey": "B",
        },
        ASKED,
        "B",
        CHOICE,
    ),
    "AQuA": ({"question": Q, "options": ["A)Neon", "B)Iron", "C)Chalk"], "correct": "B"}, ASKED, "B", CHOICE),
    "MathQA": ({"Problem": Q, "options": "a ) Neon , b ) Iron , c ) Chalk", "correct": "b"}, ASKED, "B", CHOICE),
    "MedQA": ({"question": Q, "options": dict(zip("ABC", METALS, strict=True)), "answer": "Iron"}, ASKED, "B", CHOICE),
    "RACE": ({"article": STORY, "question": Q, "options": METALS, "answer": "B"}, f"{STORY}\n\n{ASKED}", "B", CHOICE),
    "PIQA": ({"goal": Q, "sol1": "Iron", "sol2": "Neon", "label": 0}, f"{Q}\n\nA) Iron\nB) Neon", "A", CHOICE),
    "WinoGrande": (
        {"sentence": "_ rusts.", "option1": "Neon", "option2": "Iron", "answer": "2"},
        "_ rusts.\n\nA) Neon\nB) Iron",
        "B",
        CHOICE,
    ),
    "HellaSwag": (
        {"ctx_a": "He lifts", "ctx_b": "a", "ctx": "He lifts a", "endings": ["cup.", "sky."], "label": "0"},
        "He lifts a\n\nWhich ending is the most likely?\nA) cup.\nB) sky.",
        "A",
        CHOICE,
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_usual_shape_needs_no_setting(seeds, name):
    row, prompt, answer, checks = SHAPES[name]
    (seed,) = seeds(row)
    assert (seed.prompt, seed.answer, seed.checks, seed.context) == (prompt, answer, checks, None)


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_reads_the_same_once_pandas_has_written_it_as_csv(tmp_path, name):
    row, *expected = SHAPES[name]
    pd.DataFrame([row]).to_parquet(tmp_path / "a.parquet")
    pd.read_parquet(tmp_path / "a.parquet").to_csv(tmp_path / "a.csv")  # its lists are now NumPy's
    for path in ("a.parquet", "a.csv"):
        (seed,) = read(tmp_path / path)
        assert [seed.prompt, seed.answer, seed.checks] == expected


def test_what_was_recognised_is_said_once(tmp_path):
    path, news = tmp_path / "a.jsonl", []
    path.write_text("\n".join(json.dumps({"question": Q, "choices": METALS, "answer": n}) for n in (1, 0)))
    assert [seed.answer for seed in read_seeds(task("file", path=str(path)), 0, tell=news.append)] == ["B", "A"]
    assert news == [
        f"Recognised in {path}: prompt from `question`, options from `choices`, "
        "gold answer from `answer` (an index from 0)."
    ]


def test_the_right_answer_among_distractors_is_not_always_first(seeds):
    wrong = {f"Incorrect Answer {n}": text for n, text in enumerate(["Neon", "Chalk", "Wool"], 1)}
    found = seeds(*({"Question": f"{n}. {Q}", "Correct Answer": "Iron\n", **wrong} for n in range(20)))
    assert all(f"{seed.answer}) Iron" in seed.prompt and seed.prompt.count(") ") == 4 for seed in found)
    assert {seed.answer for seed in found} == set("ABCD")


@pytest.mark.parametrize(
    ("options", "golds", "settings", "letters"),
    [
        (METALS, [1, 2, 0], {"count": 1}, "B"),
        (METALS, [1, 3], {}, "AC"),
        (METALS, [1, 2], {"answer_as": "index_from_1"}, "AB"),
        (["2", "1", "9"], [1, 0], {}, "BA"),
        (["2", "1", "9"], [2, 9], {}, "AC"),
        (["B", "A", "O"], ["A", "C"], {}, "AC"),
        (["B", "A", "O"], ["A", "O"], {}, "BC"),
    ],
)
def test_the_other_rows_settle_how_a_gold_names_its_option(seeds, options, golds, settings, letters):
    found = seeds(*({"question": Q, "choices": options, "answer": gold} for gold in golds), **settings)
    assert "".join(seed.answer for seed in found) == letters


@pytest.mark.parametrize("golds", [[1, 2], [0, 3]])
def test_an_index_that_nothing_settles_is_refused(seeds, golds):
    with pytest.raises(SparringError, match=r"line 1: .*task.answer_as=index_from_0"):
        seeds(*({"question": Q, "choices": METALS, "answer": gold} for gold in golds))


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        ({"question": Q, "text": STORY}, "task.columns.passage=text"),
        ({"prompt": "Answer briefly.", "question": Q}, "task.template"),
        ({"question": "cause", "premise": STORY, "answer": "x"}, "task.template"),
        ({"question": Q, "context": {"sentences": [[STORY]]}, "answer": "x"}, "task.ignore=.context"),
        ({"question": Q, "mc1_targets": {"choices": METALS, "labels": [0, 1, 0]}}, "mc1_targets.choices"),
        ({"question": Q, "passage": STORY, "label": 1}, "task.columns.answer=label"),
        ({"question": Q, "best_answer": STORY}, "task.columns.answer=best_answer"),
        ({"prompt": Q, "extra_info": {"answer": "4"}}, "task.columns.answer=extra_info.answer"),
        ({"question": Q, "answer": PROOF, "final_answer": "4"}, "different gold answers"),
        ({"problem": Q, "solution": PROOF}, "no short or boxed result"),
        ({"problem": Q, "answer": "proof"}, "no short or boxed result"),
        ({"question": Q, "answer": [2, 3]}, "parts of one answer"),
        ({"question": Q, "final_answer": ["2", "3"]}, "parts of one answer"),
        ({"question": Q, "choices": METALS, "answer": "AC"}, "names no single one"),
        ({"question": Q, "choices": METALS, "answer": ["A", "C"]}, "several options"),
        ({"prompt": Q, "options": {"top_k": 3, "top_p": 1}}, "task.ignore"),
        ({"prompt": "You are a smith.", "messages": said(Q)}, "task.columns.prompt=messages"),
        ({"question": Q, "choices": [], "answer": "B"}, "has no options"),
        ({"question": Q, "choices": "Neon, Iron", "answer": "B"}, "2 to 26 options"),
        ({"prompt": Q, "entry_point": "f", "test": "def test_f():\n    assert f()"}, "must be Python `assert`"),
        ({"messages": [*said(Q), {"role": "tool", "content": "x"}]}, "skip_unusable"),
        ({"messages": said("Hello.", Q, first="assistant")}, "open with one user message"),
    ],
)
def test_what_would_be_left_out_or_guessed_is_refused(seeds, row, advice):
    with pytest.raises(SparringError, match=f"(?s)line 1: .*{advice}"):
        seeds(row)


@pytest.mark.parametrize(
    ("row", "settings"),
    [
        ({"prompt": "What is 3+4?", "answer": "7", "a": 3, "b": 4, "solution": PROOF, "label": "easy"}, {}),
        ({"prompt": ASKED, "answer": "B", "choices": METALS}, {}),
        ({"prompt": f"{STORY} {Q}", "answer": "true", "passage": STORY, "question": Q}, {}),
        ({"prompt": Q, "answer": "x", "context": STORY, "code": "M-1", "question_type": "short one"}, {}),
        ({"prompt": "What is 5 squared?", "answer": "25", "input": 5, "paragraph": 3}, {}),
        ({"prompt": Q, "ground_truth": "x", "test_list": ["assert f()"]}, {"checker": "mine.py:check"}),
        ({"prompt": Q, "target": "children", "input": STORY}, {"ignore": ["target", "input"]}),
    ],
)
def test_a_row_in_our_own_shape_gains_nothing(seeds, row, settings):
    others = {name: cell for name, cell in row.items() if name not in ("prompt", "answer")}
    assert seeds(row | {"id": "x"}, **settings) == [Seed("x", row["prompt"], answer=row.get("answer"), columns=others)]


def test_a_row_that_lost_a_part_which_the_others_have_is_refused(seeds):
    with pytest.raises(SparringError, match=r"line 2: it has no options"):
        seeds({"question": Q, "choices": METALS, "answer": 0}, {"question": Q, "choices": None, "answer": 1})
    with pytest.raises(SparringError, match=r"line 2: some rows have an `input` with no question"):
        seeds({"instruction": Q, "input": STORY}, {"input": STORY})
    mixed = seeds({"question": Q, "choices": METALS, "answer": "Iron"}, {"question": Q, "choices": None, "answer": 1})
    assert [seed.answer for seed in mixed] == ["B", "1"]


def test_an_input_that_may_be_the_checkers_secret_is_not_sent_unasked(seeds):
    row = {"prompt": Q, "input": STORY}
    with pytest.raises(SparringError, match=r"task.ignore=\[input\]"):
        seeds(row, checker="mine.py:check")
    assert seeds(row, checker="mine.py:check", columns={"input": "input"})[0].prompt == f"{Q}\n\n{STORY}"


def test_a_list_in_a_table_is_not_guessed_at(tmp_path):
    with (tmp_path / "a.csv").open("w") as file:
        csv.writer(file).writerows([["question", "answer"], [Q, '["Tin", "Sn"]']])
    with pytest.raises(SparringError, match=r"task.answer_as=aliases or task.answer_as=text"):
        read(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", answer_as="aliases")[0].checks == aliases("Sn")
    assert read(tmp_path / "a.csv", answer_as="text")[0].answer == '["Tin", "Sn"]'


def test_a_conversation_keeps_its_roles_and_hides_its_last_reply(seeds):
    turns = [("system", "Be brief."), ("human", "A prime?"), ("gpt", "2."), ("human", "Double it."), ("gpt", "4.")]
    (seed,) = seeds({"conversations": [{"from": who, "value": text} for who, text in turns]})
    assert (seed.system, seed.prompt, seed.answer, seed.columns) == (
        "Be brief.",
        "Double it.",
        None,
        {"reference": "4."},
    )
    assert seed.history == (Message("user", "A prime?"), Message("assistant", "2."))
    one, other = seeds(*({"messages": said(first, "2.", "Double it.")} for first in ("A prime?", "An even number?")))
    assert one.id != other.id


def test_a_system_prompt_is_found_under_its_other_name(seeds):
    assert seeds({"system_prompt": "Be brief.", "question": Q, "response": "Tin."})[0].system == "Be brief."


def test_a_function_to_complete_is_checked_by_its_hidden_test(seeds):
    stub, test = 'def double(x):\n    """Twice x."""\n', "def check(f):\n    assert f(2) == 4\n"
    (seed,) = seeds({"task_id": "c/1", "prompt": stub, "entry_point": "double", "test": test})
    tests = [f"{test}\ncheck(double)"]
    assert seed.checks == [{"kind": "python_tests", "tests": tests, "setup": stub, "entry_point": "double"}]
    assert (seed.id, stub in seed.prompt, "assert" in seed.prompt) == ("c/1", True, False)


@pytest.mark.parametrize("name", ["text", "prompt"])
def test_a_programming_task_shows_one_test_and_never_its_solution(seeds, name):
    tests = ["assert root(4) == 2", "assert root(9) == math.sqrt(9)"]
    row = {name: "Take a root.", "code": "def root(x): ...", "test_list": tests, "test_imports": ["import math"]}
    (seed,) = seeds(row | {"challenge_test_list": ["assert root(0) == 0"], "test_setup_code": ""})
    assert seed.checks == [{"kind": "python_tests", "tests": [*tests, "assert root(0) == 0"], "setup": "import math"}]
    assert (tests[0] in seed.prompt, tests[1] in seed.prompt, "def " in seed.prompt) == (True, False, False)


def test_tulus_instructions_become_checks(seeds):
    truth = str([{"instruction_id": ["punctuation:no_comma"], "kwargs": [None]}])
    (seed,) = seeds({"messages": said(Q), "ground_truth": truth})
    assert (seed.answer, seed.checks) == (
        None,
        [{"kind": "ifeval", "instruction": "punctuation:no_comma", "arguments": {}}],
    )


def test_dotted_paths_reach_into_objects_and_lists(seeds):
    row = {"data": {"turns": [{"Text": Q}], "key": {"value": 7}}}
    (seed,) = seeds(row, columns={"prompt": "data.turns.0.text", "answer": "data.key.value"})
    assert (seed.prompt, seed.answer) == (Q, "7")
    with pytest.raises(SparringError, match=r"no 'data.turns.1.text' column"):
        seeds(row, columns={"prompt": "data.turns.1.text"})


def test_a_run_can_force_the_kind_of_its_golds(seeds):
    found = seeds({"prompt": Q, "answer": "042"}, {"prompt": Q}, answer_kind="short_text")
    assert [seed.checks for seed in found] == [[{"kind": "short_text"}], []]


def test_a_template_builds_the_prompt_and_a_rows_text_stays_text(seeds):
    row = {"Premise One": "{{ 7*7 }} <b>", "note": None, "choices": METALS, "label": "Iron"}
    (seed,) = seeds(row, template="{{ premise_one }}{{ note }}\n{{ choices | lettered }}")
    assert (seed.prompt, seed.answer) == ("{{ 7*7 }} <b>\nA) Neon\nB) Iron\nC) Chalk", "B")
    assert seeds(row, template="One of {{ choices | join(', ') }}")[0].answer == "Iron"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ question", "task.template: line 1"),
        ("{{ quesiton }}", "'quesiton' is undefined.*columns are 'question'"),
        ("{{ question.__class__.__mro__ }}", "unsafe"),
        ("{{ question }}", "leaves out the options"),
        ("{{ row['answer'] }}", "would show the gold answer"),
    ],
)
def test_a_bad_template_is_refused(seeds, template, cause):
    with pytest.raises(SparringError, match=cause):
        seeds({"question": Q, "choices": METALS, "answer": "B"}, template=template)
