import subprocess
import sys

import pytest
import yaml
from markdown_it import MarkdownIt

from sparring.cli.dataset_summary import show_dataset
from sparring.curate.trace import Trace
from sparring.curate.views import VIEWS
from sparring.records import Seed
from tests.support.debates import RIGHT, WRONG, Debate, build, mended, names

ODD = "${oc.env:HOME} {answer} {{ 7*7 }} [red] <script>alert(1)</script> ``` `|` \x1b[31m"

USUAL_VIEWS = [view for view in VIEWS if view != "tools"]


def test_every_config_and_split_of_the_card_loads_by_name_with_datasets_and_pandas(tmp_path):
    import datasets
    import pandas

    built = build(tmp_path, [mended(word) for word in names(12)], "dataset.splits.test=0.3", "format=[openai,sharegpt]")
    assert list(built.summary.rows) == USUAL_VIEWS and "sft/validation" in built.summary.empty
    for view, splits in built.summary.rows.items():
        loaded = datasets.load_dataset(str(built.folder), view, cache_dir=str(tmp_path / "cache"))
        assert loaded.num_rows == splits and set(splits) == {"train", "test"}
    assert "completion" in datasets.load_dataset(str(built.folder), cache_dir=str(tmp_path / "cache"))["train"][0]
    assert all("seed_id" in pandas.read_parquet(shard) for shard in built.folder.rglob("*.parquet"))


def test_no_transcripts_give_a_card_and_no_config(tmp_path, capsys):
    built = build(tmp_path, [], "format=sharegpt")
    assert built.summary.rows == {} and built.summary.empty == USUAL_VIEWS and built.summary.files == ["README.md"]
    show_dataset(built.summary, built.folder)
    assert "Left out as empty: dialogues, sft" in capsys.readouterr().out


def test_a_build_replaces_the_last_one_whole_and_a_failed_one_leaves_it(tmp_path):
    def failing():
        yield mended()
        raise OSError("No space left on device")

    built = build(tmp_path, [mended()])
    with pytest.raises(OSError, match="No space"):
        build(tmp_path, failing())
    assert built.rows("dpo") and [path.name for path in tmp_path.iterdir()] == ["dataset"]
    build(tmp_path, [Debate().propose(RIGHT).end()])
    assert not (built.folder / "dpo").exists()


def test_the_same_transcripts_give_the_same_bytes(tmp_path):
    def contents(place):
        folder = build(tmp_path / place, [mended(word) for word in names(5)]).folder
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    assert contents("one") == contents("two")


def test_the_card_says_what_the_dataset_is_and_how_to_make_it_again(tmp_path):
    built = build(tmp_path, [mended(), mended("lake")], "dataset.license=mit", command="sparring run seed=7")
    _, header, body = (built.folder / "README.md").read_text().split("---\n", 2)
    assert yaml.safe_load(header)["license"] == "mit"
    for fact in (
        "`maker/critic`",
        "`critic_pair` (2 debates)",
        "$0.50",
        "sparring run seed=7",
        "checker-verified",
        RIGHT,
    ):
        assert fact in body
    assert "| `sft` | 4 |  | 4 |" in body and "model-labelled" not in body


def test_odd_text_stays_text_in_rows_card_and_terminal(tmp_path, capsys):
    seed = Seed(ODD, ODD, [{"kind": "word_count", "min": 1}])
    debate = Debate(seed).propose(f"<answer>{ODD}</answer>", model=f"{ODD}\n\n<script>", role=ODD).end()
    built = build(tmp_path, [debate], command=f"sparring run '{ODD}\n```\n<script>'")
    assert built.targets() == [ODD]
    card = (built.folder / "README.md").read_text()
    page = MarkdownIt("commonmark").enable("table").render(card)
    assert "<script" not in page and "${oc.env:HOME} {answer} {{ 7*7 }} [red] &lt;script&gt;" in page
    show_dataset(built.summary, built.folder)
    shown = capsys.readouterr().out
    assert "${oc.env:HOME} {answer} {{ 7*7 }} [red] <script>" in shown and "\x1b" not in shown


def test_hosted_formats_put_no_weight_on_a_wrong_try(tmp_path):
    built = build(tmp_path, [mended()], "format=openai", "dataset.target=answer")
    messages = built.lines("openai/sft_train.jsonl")[1]["messages"]
    assert [(message["role"], message.get("weight")) for message in messages] == [
        ("user", None),
        ("assistant", 0),
        ("user", None),
        ("assistant", None),
    ]
    (pair,) = built.lines("openai/dpo_train.jsonl")
    assert pair == {
        "input": {"messages": messages[:1]},
        "preferred_output": [{"role": "assistant", "content": RIGHT}],
        "non_preferred_output": [{"role": "assistant", "content": WRONG}],
    }


def test_sharegpt_has_one_gpt_turn_a_row_and_an_index_of_its_files(tmp_path):
    built = build(tmp_path, [mended()], "format=sharegpt", "dataset.system=seat")
    rows = built.lines("sharegpt/sft_train.jsonl")
    assert [[turn["from"] for turn in row["conversations"]] for row in rows] == [["system", "human", "gpt"]] * 2
    assert WRONG in rows[1]["conversations"][1]["value"]
    index = yaml.safe_load((built.folder / "sharegpt/dataset_info.json").read_text())
    assert len(index) == 5 and index["sparring_dpo_train"]["ranking"]
    for entry in index.values():
        assert set(entry["columns"].values()) <= set(built.lines(f"sharegpt/{entry['file_name']}")[0])


def test_nothing_heavy_is_imported_until_it_is_needed(tmp_path):
    script = f"""
import pathlib, sys
import sparring, sparring.cli.export, sparring.cli.push
assert not {{"pyarrow", "dspy", "huggingface_hub"}} & set(sys.modules)
from tests.support.debates import build, mended
assert build(pathlib.Path({str(tmp_path)!r}), [mended()]).summary.rows and sparring.reward
assert not {{"datasets", "pandas", "transformers", "dspy", "huggingface_hub"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_datasets_does_not_serve_an_earlier_build_of_the_folder_from_its_cache(tmp_path):
    import datasets

    for word in ("river", "ocean"):
        folder = build(tmp_path, [mended(word)]).folder
        assert (
            datasets.load_dataset(str(folder), "dpo", cache_dir=str(tmp_path / "cache"))["train"][0]["seed_id"] == word
        )


def test_dropped_rows_can_be_read_when_there_are_none(tmp_path):
    import pandas

    built = build(tmp_path, [mended()], "dataset.views=[sft]")
    assert pandas.read_parquet(built.folder / "dropped").query("view == 'sft'").empty
    trace = Trace(built.folder)
    assert (list(trace.dropped("any")), trace.debates_with_drops()) == ([], set())
