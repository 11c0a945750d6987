import datetime
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparring.records import Seed, SparringError
from sparring.tasks import read_seeds, text
from tests.support.seed_files import read, task

ROWS = [{"prompt": "Café, or\nnot?", "answer": "007"}, {"prompt": 'Say "no"; twice', "answer": "NA"}]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
CSV = 'prompt,answer\n"Café, or\nnot?",007\n"Say ""no""; twice",NA\n'
SEMICOLONS = 'prompt;answer\n"Café, or\nnot?";007\n"Say ""no""; twice";NA\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n\ufeff")),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.json", json.dumps({"version": 1, "tags": ["x"], "data": ROWS})),
        ("a.json", JSONL),
        ("a.csv", CSV),
        ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.csv", 'My "best, seeds\n,\n\n' + CSV + ",\n\n"),
        ("a.csv", CSV.replace("prompt,answer", " Question ,ANSWER ")),
        ("a.csv", CSV + "prompt,answer\n"),
        ("a.csv", 'prompt, answer\n"Café, or\nnot?", "007"\n"Say ""no""; twice", NA\n'),
        ("a.csv", ',prompt,answer,\n0,"Café, or\nnot?",007,\n1,"Say ""no""; twice",NA,\n'),
        ("a.tsv", 'prompt\tanswer\n"Café, or\nnot?"\t007\nSay "no"; twice\tNA'),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_seeds(tmp_path, name, content):
    clean = read(tmp_path / "clean.jsonl", JSONL)
    assert [{"prompt": seed.prompt, "answer": seed.answer} for seed in clean] == ROWS
    assert read(tmp_path / name, content) == clean


def test_csv_cells_stay_text_and_checks_are_json(tmp_path):
    content = 'ID,Prompt,Checks,Level,Response\n01,p,"[{""kind"": ""word_count"", ""max"": 5}]",1.0,\n02,q,,,yes\n'
    assert read(tmp_path / "a.csv", content) == [
        Seed("01", "p", [{"kind": "word_count", "max": 5}], columns={"Level": "1.0", "response": ""}),
        Seed("02", "q", columns={"Level": "", "response": "yes"}),
    ]


def test_a_long_csv_cell_is_read(tmp_path):
    assert len(read(tmp_path / "a.csv", "prompt\n" + "x" * 1_000_000)[0].prompt) == 1_000_000


def test_plain_text_is_one_prompt_a_line(tmp_path):
    seeds = read(tmp_path / "a.txt", '\ufeffOne, "two"\r\n\r\n# three\u2028four\r\n')
    assert [seed.prompt for seed in seeds] == ['One, "two"', "# three\u2028four"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    with pytest.raises(SparringError, match=r"line \d: this is not utf-8 text.*task.encoding"):
        read(tmp_path / "a.csv", CSV.encode(encoding))
    assert read(tmp_path / "a.csv", encoding=encoding)[0].prompt == ROWS[0]["prompt"]


def test_parquet_structs_lose_their_filler_nulls(tmp_path):
    checks = [{"kind": "word_count", "max": 5}, {"kind": "each_sentence", "checks": [{"kind": "word_count", "min": 2}]}]
    checks[1]["checks"].append({"kind": "excludes", "words": ["a"]})
    row = {"prompt": "p", "checks": checks, "day": datetime.date(2020, 1, 2), "score": float("nan")}
    pq.write_table(pa.Table.from_pylist([row | {"__index_level_0__": 4}]), tmp_path / "a.parquet")
    (seed,) = read(tmp_path / "a.parquet")
    assert (seed.checks, seed.columns) == (checks, {"day": "2020-01-02", "score": None})


def test_binary_cells_are_refused(tmp_path):
    pq.write_table(pa.table({"prompt": ["p"], "sound": [b"\x89PNG"]}), tmp_path / "a.parquet")
    with pytest.raises(SparringError, match="row 1: column 'sound': it holds bytes"):
        read(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", None, "no such file"),
        ("a.xls", "x", "ends in one of .jsonl"),
        ("a.csv", "", "no seeds"),
        ("a.csv", "prompt\n", "no seeds"),
        ("a.csv", "Title\ntext;gold\na;b\n", "among 'text', 'gold'"),
        ("a.csv", "prompt,note,note\na,b,c\n", "line 1: two columns are named 'note'"),
        ("a.csv", 'Title\nprompt,answer\n"a\nb",1\nc, d,2\n', "line 5: '2' lies beyond"),
        ("a.csv", "prompt,answer\na,1\nTotal: 1 row\n", "line 3: it has 1 of the header's 2 cells"),
        ("a.csv", 'prompt\nfine\n"never closed\nnext\n', "line 3: this row cannot be read"),
        ("a.csv", "prompt\na\0\n", "line 2: it holds a NUL"),
        ("a.json", '[\n{"prompt": "a"},\n]', "line 3: this is not JSON"),
        ("a.json", '[{"prompt": "a"}, {"prompt": ""}]', "row 2: column 'prompt'"),
        ("a.json", json.dumps({"train": ROWS, "test": ROWS}), "2 lists of rows"),
        ("a.parquet", "prompt", "cannot be read as Parquet"),
        ("a.xlsx", "prompt", "cannot be read as xlsx"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(SparringError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, content)


def test_a_folder_and_an_unknown_encoding_are_refused(tmp_path):
    with pytest.raises(SparringError, match="folder"):
        read(tmp_path)
    with pytest.raises(SparringError, match="cannot be read as klingon"):
        read(tmp_path / "a.txt", "p", encoding="klingon")


def test_a_huge_json_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(text.MAX_JSON_BYTES + 1)
    with pytest.raises(SparringError, match=r"Use \.jsonl"):
        read(tmp_path / "a.json")


def test_packed_files_globs_and_lists_give_the_same_seeds(tmp_path):
    clean = read(tmp_path / "clean.jsonl", JSONL)
    for name, content in (("a.jsonl.gz", JSONL), ("a.csv.gz", CSV), ("a.json.gz", json.dumps(ROWS))):
        assert read(tmp_path / name, gzip.compress(content.encode())) == clean
    parts = [tmp_path / f"part[{number}].jsonl" for number in range(2)]
    for path, line in zip(parts, JSONL.splitlines(), strict=True):
        path.write_text(line)
    assert read(tmp_path / "part*.jsonl") == clean
    assert list(read_seeds(task("file", path=list(map(str, [*parts[::-1], parts[0]]))), 0)) == clean[::-1]
    with pytest.raises(SparringError, match="none matches"):
        read(tmp_path / "*.tsv")
    with pytest.raises(SparringError, match="cannot be unpacked"):
        read(tmp_path / "cut.jsonl.gz", gzip.compress(JSONL.encode())[:-12])


def test_a_table_of_four_options_and_a_letter_needs_no_header(tmp_path):
    (seed,) = read(tmp_path / "a.csv", "What does a parser read?,question,input,tea,air,B\n")
    assert (seed.prompt, seed.answer) == ("What does a parser read?\n\nA) question\nB) input\nC) tea\nD) air", "B")


@pytest.mark.parametrize(
    "content", ["Problem\nprompt\nHi\n", "Input\n\nproblem,kind\nHi,x\n", "problem,kind\nHi,question\n"]
)
def test_a_title_or_a_cell_is_not_taken_for_the_header(tmp_path, content):
    assert [seed.prompt for seed in read(tmp_path / "a.csv", content)] == ["Hi"]


def test_a_shuffle_is_seeded_and_a_larger_count_extends_it(tmp_path):
    plain = read(tmp_path / "a.txt", "\n".join(map(str, range(50))))
    shuffled = read(tmp_path / "a.txt", shuffle=True)
    assert plain != shuffled != read(tmp_path / "a.txt", shuffle=1)
    assert sorted(shuffled, key=plain.index) == plain
    assert read(tmp_path / "a.txt", shuffle=True, count=5) == shuffled[:5]


@pytest.mark.parametrize("gold", [pa.array([0.3], pa.float32()), pa.array([0.3], pa.float16()), pa.array([0.1 + 0.2])])
def test_a_gold_answer_loses_the_noise_of_its_floating_point(tmp_path, gold):
    pq.write_table(pa.table({"prompt": ["p"], "answer": gold}), tmp_path / "a.parquet")
    assert [seed.answer for seed in read(tmp_path / "a.parquet")] == ["0.3"]


def test_two_parquet_columns_of_one_name_are_refused(tmp_path):
    pq.write_table(pa.table([["p"], ["1"], ["2"]], names=["prompt", "answer", "answer"]), tmp_path / "a.parquet")
    with pytest.raises(SparringError, match="two columns are named 'answer'"):
        read(tmp_path / "a.parquet")
