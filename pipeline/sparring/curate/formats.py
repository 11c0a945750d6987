"""The training views again as JSONL, for trainers that do not read TRL's columns."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.parquet as pq

from sparring.curate.settings import Format
from sparring.curate.summary import DatasetSummary

Json = dict[str, Any]


def write_formats(folder: Path, summary: DatasetSummary, formats: set[Format]) -> None:
    for name in sorted(formats):
        for view, convert in _CONVERTERS[name].items():
            for split in summary.rows.get(view, ()):
                (folder / name).mkdir(exist_ok=True)
                with (folder / name / f"{view}_{split}.jsonl").open("wb") as file:
                    for rows in read_rows(folder, view, split):
                        file.write(msgspec.json.Encoder().encode_lines(map(convert, rows)))
    if (folder / "sharegpt").exists():
        entries = {f"sparring_{file.stem}": _sharegpt_entry(file) for file in sorted((folder / "sharegpt").iterdir())}
        (folder / "sharegpt" / "dataset_info.json").write_bytes(msgspec.json.format(msgspec.json.encode(entries)))


def read_rows(dataset: Path, view: str, split: str) -> Iterator[list[Json]]:
    for shard in sorted((dataset / view).glob(f"{split}-*.parquet")):
        with pq.ParquetFile(shard, pre_buffer=False) as file:
            for batch in file.iter_batches(batch_size=256, use_threads=False):
                yield batch.to_pylist()


def _openai_chat(row: Json) -> Json:
    """A weight of 0 keeps a wrong try in the prompt out of the loss."""
    prompt = [message | {"weight": 0} if message["role"] == "assistant" else message for message in row["prompt"]]
    return {"messages": prompt + row["completion"]}


def _openai_preference(row: Json) -> Json:
    return {
        "input": {"messages": row["prompt"]},
        "preferred_output": row["chosen"],
        "non_preferred_output": row["rejected"],
    }


def _sharegpt_prompt(row: Json) -> list[Json]:
    """ShareGPT trainers learn from every `gpt` turn by default, so earlier tries are quoted in one `human` turn."""
    system = [{"from": "system", "value": m["content"]} for m in row["prompt"] if m["role"] == "system"]
    parts = [
        f"You replied:\n{message['content']}\n\nThe response to that:"
        if message["role"] == "assistant"
        else message["content"]
        for message in row["prompt"][len(system) :]
    ]
    return [*system, {"from": "human", "value": "\n\n".join(parts)}]


def _gpt(messages: list[Json]) -> Json:
    return {"from": "gpt", "value": messages[0]["content"]}


def _traced(row: Json) -> Json:
    return {"seed_id": row["seed_id"], "label_source": row["label_source"]}


def _sharegpt_chat(row: Json) -> Json:
    return {"conversations": [*_sharegpt_prompt(row), _gpt(row["completion"])], **_traced(row)}


def _sharegpt_preference(row: Json) -> Json:
    replies = {"chosen": _gpt(row["chosen"]), "rejected": _gpt(row["rejected"])}
    return {"conversations": _sharegpt_prompt(row), **replies, **_traced(row)}


def _sharegpt_kto(row: Json) -> Json:
    return _sharegpt_chat(row) | {"label": row["label"]}


def _sharegpt_entry(file: Path) -> Json:
    """How LLaMA-Factory is told to read a file."""
    columns = {"messages": "conversations"}
    entry: Json = {"file_name": file.name, "formatting": "sharegpt", "columns": columns}
    if file.name.startswith("dpo"):
        entry["ranking"] = True
        columns |= {"chosen": "chosen", "rejected": "rejected"}
    elif file.name.startswith("kto"):
        columns["kto_tag"] = "label"
    return entry


_CONVERTERS: dict[Format, dict[str, Callable[[Json], Json]]] = {
    "openai": {"sft": _openai_chat, "reasoning": _openai_chat, "dpo": _openai_preference},
    "sharegpt": {"sft": _sharegpt_chat, "reasoning": _sharegpt_chat, "dpo": _sharegpt_preference, "kto": _sharegpt_kto},
}
