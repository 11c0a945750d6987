"""The training views again as JSONL, for trainers that do not read TRL's columns."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from sparring.curate.images import COLUMN, data_uri, images_of
from sparring.curate.settings import Format
from sparring.curate.summary import DatasetSummary
from sparring.curate.targets import Unfit
from sparring.curate.templates import thought
from sparring.records import Image
from sparring.records.parquet import opened_shard

Json = dict[str, Any]
_IMAGE_TAG = "<image>"


def write_formats(folder: Path, summary: DatasetSummary, formats: set[Format]) -> None:
    for name in sorted(formats):
        for view in _CONVERTERS[name]:
            left_out: Counter[str] = Counter()
            for split in summary.rows.get(view, ()):
                left_out += _write_file(folder, name, view, split)
            summary.warnings += [
                f"{name}: {count:,} rows of {view} are left out: {why}." for why, count in left_out.items()
            ]
    if files := sorted(folder.glob("sharegpt/*.jsonl")):
        entries = {f"sparring_{file.stem}": _sharegpt_entry(file, summary) for file in files}
        (folder / "sharegpt" / "dataset_info.json").write_bytes(msgspec.json.format(msgspec.json.encode(entries)))


def _write_file(dataset: Path, name: Format, view: str, split: str) -> Counter[str]:
    """Returns how many rows the format cannot hold, by reason."""
    path, encode = dataset / name / f"{view}_{split}.jsonl", msgspec.json.Encoder().encode
    path.parent.mkdir(exist_ok=True)
    left_out: Counter[str] = Counter()
    with path.open("wb") as file:
        for row in (row for rows in read_rows(dataset, view, split) for row in rows):
            line = _CONVERTERS[name][view](row)
            try:
                if COLUMN in row:
                    _ADD_IMAGES[name](line, images_of(row), path.parent)
                file.write(encode(line) + b"\n")
            except Unfit as unfit:
                left_out[str(unfit)] += 1
    if not path.stat().st_size:
        path.unlink()
    return left_out


def read_rows(dataset: Path, view: str, split: str) -> Iterator[list[Json]]:
    for shard in sorted((dataset / view).glob(f"{split}-*.parquet")):
        with opened_shard(shard) as file:
            for group in range(file.num_row_groups):  # their size is bounded, and that of 256 rows is not
                for batch in file.iter_batches(batch_size=256, row_groups=[group], use_threads=False):
                    yield batch.to_pylist()


def _openai_chat(row: Json) -> Json:
    """A weight of 0 keeps a wrong try in the prompt out of the loss."""
    prompt = [message | {"weight": 0} if message["role"] == "assistant" else message for message in row["prompt"]]
    return {"messages": [*prompt, {"role": "assistant", "content": _content(row["completion"])}]}


def _openai_preference(row: Json) -> Json:
    return {
        "input": {"messages": row["prompt"]},
        "preferred_output": row["chosen"],
        "non_preferred_output": row["rejected"],
    }


def _openai_images(line: Json, images: tuple[Image, ...], folder: Path) -> None:
    if not images:
        return
    if "messages" not in line:
        raise Unfit("OpenAI's preference tuning takes no images")
    first = next(message for message in line["messages"] if message["role"] == "user")
    parts = [{"type": "image_url", "image_url": {"url": data_uri(image)}} for image in images]
    first["content"] = [*parts, {"type": "text", "text": first["content"]}]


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


def _content(messages: list[Json]) -> str:
    """These formats have no field for thinking."""
    reply = messages[0]
    return (
        thought("tags", reply["thinking"], reply["content"]).content if "thinking" in reply else str(reply["content"])
    )


def _gpt(messages: list[Json]) -> Json:
    return {"from": "gpt", "value": _content(messages)}


def _traced(row: Json) -> Json:
    return {"seed_id": row["seed_id"], "label_source": row["label_source"]}


def _sharegpt_chat(row: Json) -> Json:
    return {"conversations": [*_sharegpt_prompt(row), _gpt(row["completion"])], **_traced(row)}


def _sharegpt_preference(row: Json) -> Json:
    replies = {"chosen": _gpt(row["chosen"]), "rejected": _gpt(row["rejected"])}
    return {"conversations": _sharegpt_prompt(row), **replies, **_traced(row)}


def _sharegpt_kto(row: Json) -> Json:
    return _sharegpt_chat(row) | {"label": row["label"]}


def _sharegpt_images(line: Json, images: tuple[Image, ...], folder: Path) -> None:
    """LLaMA-Factory wants each image in a file, and a tag for it in the text."""
    turns = [*line["conversations"], *(line[side] for side in ("chosen", "rejected") if side in line)]
    human = next(turn for turn in turns if turn["from"] == "human")
    tags = sum(turn["value"].count(_IMAGE_TAG) for turn in turns)
    if not tags:
        human["value"] = _IMAGE_TAG * len(images) + human["value"]
    elif not tags == human["value"].count(_IMAGE_TAG) == len(images):
        raise Unfit(f"their own text holds {_IMAGE_TAG}, which a trainer would take for an image")
    line[COLUMN] = [f"image-{xxhash.xxh3_128_hexdigest(i.data)}.{i.media_type.removeprefix('image/')}" for i in images]
    for name, image in zip(line[COLUMN], images, strict=True):
        if not (folder / name).exists():
            (folder / name).write_bytes(image.data)


def _sharegpt_entry(file: Path, summary: DatasetSummary) -> Json:
    """How LLaMA-Factory is told to read a file."""
    columns = {"messages": "conversations"}
    entry: Json = {"file_name": file.name, "formatting": "sharegpt", "columns": columns}
    if COLUMN in summary.examples[file.name.rpartition("_")[0]]:
        columns[COLUMN] = COLUMN
    if file.name.startswith("dpo"):
        entry["ranking"] = True
        columns |= {"chosen": "chosen", "rejected": "rejected"}
    elif file.name.startswith("kto"):
        columns["kto_tag"] = "label"
    return entry


_CHATS = ("sft", "reasoning", "critic")
_CONVERTERS: dict[Format, dict[str, Callable[[Json], Json]]] = {
    "openai": {**dict.fromkeys(_CHATS, _openai_chat), "dpo": _openai_preference},
    "sharegpt": {**dict.fromkeys(_CHATS, _sharegpt_chat), "dpo": _sharegpt_preference, "kto": _sharegpt_kto},
}
_ADD_IMAGES = {"openai": _openai_images, "sharegpt": _sharegpt_images}
