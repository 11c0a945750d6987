import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks import read_seeds, values
from tests.support.seed_files import read, task

COUNT = {"kind": "word_count", "max": 5}


@pytest.fixture
def seeds(tmp_path):
    def of(*rows, **settings):
        lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
        return read(tmp_path / "seeds.jsonl", "\n".join(lines), **settings)

    return of


def test_every_role_is_read_and_other_columns_are_carried(seeds):
    row = {"id": 7, "prompt": "p", "answer": "a", "system": "s", "checks": [COUNT], "Tags": [1, 2.5], "response": ""}
    assert seeds(row, sense=True) == [Seed("7", "p", [COUNT], "a", "s", True, {"Tags": [1, 2.5], "response": ""})]


@pytest.mark.parametrize("written", ["1.50", "1e5", "0.0000001", "0", "12345678901234567890123", "true"])
def test_a_gold_answer_stays_as_written(seeds, written):
    (seed,) = seeds(f'{{"question": "p", "answer": {written}}}')
    assert seed.answer == written
    assert type(seed.answer) is str


def test_templates_stay_text(seeds):
    prompt = "${oc.env:HOME} {answer} {{ 7*7 }} [red] <script>"
    assert seeds({"prompt": prompt})[0].prompt == prompt


def test_inserting_a_row_changes_no_other_id(seeds):
    before = seeds({"prompt": "a"}, {"prompt": "b"})
    assert seeds({"prompt": "new"}, {"prompt": "a"}, {"prompt": "b"})[1:] == before


def test_only_identical_rows_share_a_derived_id(seeds):
    edits = [{}, {"answer": "1"}, {"system": "1"}, {"checks": [COUNT]}, {"topic": "1"}, {"prompt": "b"}, {}]
    ids = [seed.id for seed in seeds(*({"prompt": "a"} | edit for edit in edits))]
    assert ids[0] == ids[-1]
    assert len(set(ids)) == len(edits) - 1


def test_a_duplicate_id_names_both_lines(seeds):
    rows = {"id": 1, "prompt": "a"}, "", {"id": "1", "prompt": "b"}
    with pytest.raises(SparringError, match=r"seeds.jsonl: line 3: the id '1' is also that of line 1"):
        seeds(*rows)
    assert len({seed.id for seed in seeds(*rows, columns={"id": ""})}) == 2


def test_a_refusal_by_validate_gains_the_file_and_line(seeds):
    def validate(seed):
        if seed.checks:
            raise SparringError("no such kind")

    with pytest.raises(SparringError, match=r"seeds.jsonl: line 2: no such kind"):
        seeds({"prompt": "a"}, {"prompt": "b", "checks": [{"kind": "rhyme"}]}, validate=validate)


def test_rows_past_count_are_not_read(seeds):
    assert len(seeds({"prompt": "a"}, "not json", count=1)) == 1


def test_ifeval_rows_become_checks(seeds):
    row = {
        "key": 12,
        "prompt": "p",
        "instruction_id_list": ["punctuation:no_comma", "keywords:existence"],
        "kwargs": [{"keywords": None}, {"keywords": ["fog"], "relation": None}],
    }
    checks = [
        {"kind": "ifeval", "instruction": "punctuation:no_comma", "arguments": {}},
        {"kind": "ifeval", "instruction": "keywords:existence", "arguments": {"keywords": ["fog"]}},
    ]
    assert seeds(row) == [Seed("12", "p", checks)]


def test_key_is_an_id_only_in_ifeval_rows(seeds):
    assert seeds({"key": "C major", "prompt": "p"})[0].columns == {"key": "C major"}


def test_nulls_inside_an_argument_are_kept(seeds):
    check = {"kind": "json_schema", "schema": {"const": None}}
    assert seeds({"prompt": "p", "checks": [check | {"max": None}]})[0].checks == [check]


def test_columns_can_be_mapped(seeds):
    row = {"Problem": "p", "gold": 3, "answer": "worked solution", "output": "r"}
    (seed,) = seeds(row, columns={"prompt": "problem", "answer": "gold", "response": "output"})
    assert (seed.prompt, seed.answer, seed.columns) == ("p", "3", {"answer": "worked solution", "response": "r"})


def test_a_mapped_column_must_exist(seeds):
    with pytest.raises(SparringError, match=r"no 'gold' column among 'prompt'.*task.columns.answer"):
        seeds({"prompt": "p"}, columns={"answer": "gold"})


def test_a_prompt_may_be_chat_messages(seeds):
    (seed,) = seeds({"prompt": [{"role": "system", "content": "s"}, {"role": "user", "content": "p"}]})
    assert (seed.system, seed.prompt) == ("s", "p")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": "p"}, "no `prompt` or `question` column among 'text'"),
        ({"prompt": " "}, "'prompt': it is empty"),
        ({"prompt": "a", "Prompt": "b"}, "name the same column"),
        ({"prompt": [{"role": "assistant", "content": "a"}]}, "one user message"),
        ({"prompt": "p", "answer": [["a"], "b"]}, "'answer': it must be text or a number"),
        ({"prompt": "p", "checks": "word_count"}, "'checks': this is not JSON"),
        ({"prompt": "p", "checks": ["word_count"]}, "each check must be an object"),
        ({"prompt": "p", "instruction_id_list": ["a", "b"], "kwargs": [{}]}, "one object for each of the 2"),
        ({"prompt": "a\0b"}, "NUL"),
        ({"prompt": "p", "notes": [{"a": "\ud83d"}]}, "'notes': it holds half of a surrogate pair"),
        ({"prompt": "p", "\ud83d": 1}, "surrogate"),
        ('{"prompt": "p", "answer": 1, "answer": 2}', "'answer' is given twice"),
        ('{"prompt": "p"} {"prompt": "q"}', "not JSON"),
        ('"p"', "must be an object"),
        pytest.param('{"prompt": "p", "n": ' + "9" * 5000 + "}", "too many digits", id="digits"),
        pytest.param('{"prompt": "p", "n": ' + "[" * 70 + "]" * 70 + "}", "nested more than 64", id="deep"),
        pytest.param("[" * 100_000, "nested more than 64", id="very deep"),
        pytest.param("x" * (values.MAX_CHARACTERS + 1), "limit of 16,000,000", id="long"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(seeds, row, cause):
    with pytest.raises(SparringError, match=f"line 2: .*{cause}") as refusal:
        seeds({"prompt": "fine"}, row)
    assert len(str(refusal.value).encode()) < 600


TEXT = st.text(st.characters(exclude_categories=()), max_size=4)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
ROLES = "prompt id answer checks system kwargs instruction_id_list choices input messages ground_truth test_list A B"
NAMES = st.sampled_from(ROLES.split()) | TEXT


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(NAMES, JSON, max_size=3))
def test_any_row_is_refused_or_can_be_stored(tmp_path_factory, row):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(json.dumps({"prompt": "p"} | row))
    try:
        (seed,) = read_seeds(task("file", path=str(path)), 0)
    except SparringError as error:
        assert "line 1" in str(error).encode().decode()
    else:
        assert digest(seed)
        assert "\0" not in seed.prompt + seed.id + (seed.answer or "")
