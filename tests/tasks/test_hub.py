"""The real `datasets` library, on a folder laid out as a Hub repository."""

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparring.curate.filters.overlap import Overlap
from sparring.records import Seed, SparringError
from sparring.tasks import read_seeds
from tests.support.seed_files import read, task

CARD = """---
configs:
- config_name: sums
  default: true
  data_files:
  - {split: train, path: train.parquet}
  - {split: test, path: test.parquet}
- config_name: rules
  data_files: rules.parquet
---
"""
RULES = [
    {"key": 1, "prompt": "p", "instruction_id_list": ["keywords:existence"], "kwargs": [{"keywords": ["fog"]}]},
    {"key": 2, "prompt": "q", "instruction_id_list": ["startend:end_checker"], "kwargs": [{"end_phrase": "Bye"}]},
]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    folder = tmp_path / "repo"
    folder.mkdir()
    (folder / "README.md").write_text(CARD)
    pq.write_table(pa.table({"problem": ["1+1", "2+2", ""], "gold": ["2", "04", "0"]}), folder / "train.parquet")
    pq.write_table(pa.table({"problem": ["3+3"], "gold": ["6"]}), folder / "test.parquet")
    pq.write_table(pa.Table.from_pylist(RULES), folder / "rules.parquet")
    return folder


def load(repo, **settings):
    return list(read_seeds(task("hub", repo=str(repo), **settings), 0))


def test_split_mapping_and_count(repo):
    columns = {"prompt": "problem", "answer": "gold"}
    assert [(seed.prompt, seed.answer) for seed in load(repo, columns=columns, count=2)] == [
        ("1+1", "2"),
        ("2+2", "04"),
    ]
    assert load(repo, columns=columns, split="test") == read(repo / "test.parquet", columns=columns)


def test_ifeval_rows_lose_the_nulls_that_arrow_adds(repo):
    arguments = [seed.checks[0]["arguments"] for seed in load(repo, config="rules")]
    assert arguments == [{"keywords": ["fog"]}, {"end_phrase": "Bye"}]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"columns": {"prompt": "problem"}}, "repo: row 3: column 'problem': it is empty"),
        ({"columns": {"prompt": "sum"}}, "among 'problem', 'gold'"),
        ({"split": "dev"}, r"dev.*\['train', 'test'\]"),
        ({"config": "other"}, r"other.*\['sums', 'rules'\]"),
    ],
)
def test_a_fault_is_named(repo, settings, cause):
    with pytest.raises(SparringError, match=cause):
        load(repo, **settings)


def test_a_saved_dataset_is_read_as_a_file_or_by_its_split(tmp_path):
    rows = datasets.Dataset.from_list(RULES)
    datasets.DatasetDict(train=rows, test=rows.select([1])).save_to_disk(tmp_path / "saved")
    assert [seed.id for seed in read(tmp_path / "saved/train")] == ["1", "2"]
    assert [seed.id for seed in load(tmp_path / "saved", split="test")] == ["2"]
    with pytest.raises(SparringError, match=r"the splits \['train', 'test'\]"):
        read(tmp_path / "saved")


@pytest.mark.parametrize(("suffix", "held"), [("", "3+3"), (":rules:train", "q")])
def test_an_evaluation_set_is_a_datasets_test_split_unless_another_is_named(repo, suffix, held):
    overlap = Overlap([f"{repo}{suffix}"], 0.8)
    assert [prompt for prompt in ("1+1", "3+3", "q") if overlap.match(Seed("s", prompt), set())] == [held]


def test_a_mistyped_path_is_not_taken_for_a_name_on_the_hub(repo, monkeypatch):
    monkeypatch.chdir(repo.parent)
    for name, cause in (("repo/tset", "no such file"), ("org/a.jsonl", "no such file"), ("org/a", "cannot be loaded")):
        with pytest.raises(SparringError, match=f"evaluation_sets: {name}: .*{cause}"):
            Overlap([name], 0.8)


def test_a_float32_gold_answer_is_read_as_it_was_written(tmp_path):
    pq.write_table(pa.table({"prompt": ["p"], "answer": pa.array([0.1], pa.float32())}), tmp_path / "train.parquet")
    assert [seed.answer for seed in load(tmp_path)] == ["0.1"]
