from collections import Counter

from sparring.curate.splits import SPLITS, Splitter
from sparring.records import Seed
from tests.support.debates import build, five_words, mended, names, settings

SHARES = ("dataset.splits.validation=0.2", "dataset.splits.test=0.2")


def splitter(*overrides):
    return Splitter(settings(*overrides).splits)


def places(built):
    return {
        (row["seed_id"], split) for view in built.summary.rows for split in SPLITS for row in built.rows(view, split)
    }


def test_a_seed_has_one_split_in_every_view_and_keeps_it_as_the_run_grows(tmp_path):
    debates = [mended(word) for word in names(60)]
    small = places(build(tmp_path, debates[:20], *SHARES))
    large = places(build(tmp_path, debates[::-1], *SHARES))
    assert len(large) == 60 and {split for _, split in large} == set(SPLITS) and small < large


def test_shares_are_met():
    counts = Counter(map(splitter().split_of, map(five_words, names(5000))))
    assert 200 < counts["test"] < 300 and 200 < counts["validation"] < 300


def test_the_same_prompt_under_two_ids_lands_in_one_split():
    split_of = splitter(*SHARES).split_of
    for word in names(50):
        assert split_of(Seed("a", f"Define {word}.")) == split_of(Seed("b", f"  define  {word}", answer="x"))


def test_seeds_can_be_grouped_by_a_column_and_those_without_it_are_counted():
    grouped = splitter(*SHARES, "dataset.splits.group_by=book")
    found = {
        (book, grouped.split_of(five_words(word, columns={"book": book}))) for book in range(30) for word in names(5)
    }
    assert len(found) == 30 and {split for _, split in found} == set(SPLITS) and grouped.warnings() == []
    grouped.split_of(five_words())
    assert "1 seeds have no book" in grouped.warnings()[0]


def test_a_held_out_constraint_kind_goes_to_test_even_when_nested():
    holding = splitter("dataset.splits.test=0", "dataset.splits.hold_out=[includes,word_ladderr]")
    nested = Seed("n", "Write.", [{"kind": "each_sentence", "checks": five_words().checks}])
    assert {holding.split_of(seed) for seed in [nested, *map(five_words, names(20))]} == {"test"}
    assert holding.split_of(Seed("c", "Write.", [{"kind": "word_count", "min": 1}])) != "test"
    assert holding.warnings() == ["splits.hold_out: no seed has a check of kind word_ladderr."]
