import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparring.records import SparringError
from sparring.tasks import read_seeds
from tests.support.seed_files import read, task

DOCUMENT = 'A "long" line, with é.\n' * 230_000  # over 5 MB


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "seeds/.private").mkdir(parents=True)
    for name in ("outside.txt", "seeds/.env", "seeds/.private/key", "seeds/note.txt"):
        (tmp_path / name).write_text("text")
    (tmp_path / "seeds/link.txt").symlink_to(tmp_path / "outside.txt")
    (tmp_path / "seeds/empty.txt").write_text("\n")
    (tmp_path / "seeds/latin.txt").write_bytes(b"caf\xe9")
    return tmp_path / "seeds"


def seed_with(folder, name, row=None, **settings):
    (seed,) = read(folder / "s.jsonl", json.dumps({"prompt": "Q", "context_file": name} | (row or {})), **settings)
    return seed


def test_a_long_context_is_the_same_from_a_file_and_from_each_format(folder, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", folder / "cache")
    (folder / "book.txt").write_text(DOCUMENT, encoding="utf-8-sig")
    seed, row = seed_with(folder, "book.txt"), {"prompt": "Q", "context": DOCUMENT}
    assert seed.columns == {"context": DOCUMENT}
    assert seed.context == DOCUMENT
    for name, delimiter in (("s.csv", ","), ("s.tsv", "\t")):
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter).writerows([row, row.values()])
    (folder / "s.json").write_text(json.dumps([row]))
    (folder / "s.jsonl").write_text(json.dumps(row))
    pq.write_table(pa.Table.from_pylist([row]), folder / ".private/train.parquet")
    (folder / ".private").rename(folder / "repo")
    for name in ("s.csv", "s.tsv", "s.json", "s.jsonl", "repo/train.parquet"):
        assert read(folder / name) == [seed], name
    assert list(read_seeds(task("hub", repo=str(folder / "repo")), 0)) == [seed]


def test_one_table_may_give_some_contexts_in_place_and_others_by_file(folder):
    seeds = read(folder / "s.csv", "prompt,context,Context File\nQ,own,\nQ,,note.txt\nQ,,\n")
    assert [seed.context for seed in seeds] == ["own", "text", None]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside.txt", "leads outside"),
        ("{folder}/../outside.txt", "leads outside"),
        ("link.txt", "leads outside"),
        (".env", "is hidden"),
        (".private/key", "is hidden"),
        ("gone.txt", "no file"),
        ("empty.txt", "is empty"),
        ("latin.txt", "not UTF-8"),
        ("x" * 5000, "cannot be read|no file"),
    ],
    ids=range(9),
)
def test_a_file_that_may_not_be_read_is_refused(folder, name, cause):
    with pytest.raises(SparringError, match=f"line 1: column 'context_file': .*({cause})"):
        seed_with(folder, name.format(folder=folder))


def test_files_in_allows_another_folder_and_paths_stay_relative_to_the_seed_file(folder):
    assert seed_with(folder, "../outside.txt", files_in=str(folder.parent)).context == "text"


def test_two_contexts_are_refused(folder):
    with pytest.raises(SparringError, match="Keep one"):
        seed_with(folder, "note.txt", {"context": "other"})


def test_a_document_past_the_limit_is_refused(folder):
    (folder / "big.txt").write_text("x" * 16_000_001)
    with pytest.raises(SparringError, match="16,000,000 characters"):
        seed_with(folder, "big.txt")
