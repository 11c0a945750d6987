"""Seeds with images, from a file to the providers and on to the dataset."""

import json
from base64 import b64encode
from io import BytesIO

import datasets
import dspy
import PIL.Image
import pytest

import sparring
from sparring.curate.summary import listed_files, read_summary
from sparring.engine.calls import batching
from sparring.models.interface import Request
from sparring.records import Image, Message, SparringError
from tests.support.pictures import picture
from tests.support.rig import APPROVAL, answer, is_critic, turn_number
from tests.support.standin import Fault

PROMPT = "Look closely at the attached picture, and then name the one colour that fills all of it."
COLOURS = {picture(colour): colour for colour in ("red", "blue", "green")}
ONE_SPLIT = ("dataset.splits.validation=0", "dataset.splits.test=0")


def looks(call):
    """Wrong at first, then the colour that it was shown."""
    colour = COLOURS[call.images[0][2]] if call.images else "none"
    if is_critic(call):
        return APPROVAL if turn_number(call) else "That is not what I see.\nREVISE"
    return f"<solution>{answer(colour)}</solution>" if turn_number(call) else answer("black")


@pytest.fixture
def rig(rig, tmp_path):
    rows = [{"id": "none", "prompt": "Name the colour of no picture.", "answer": "none"}]
    for content, colour in COLOURS.items():
        (tmp_path / f"{colour}.png").write_bytes(content)
        rows.append({"id": colour, "prompt": PROMPT, "answer": colour, "image": f"{colour}.png"})
    rig.seed_file.write_text("\n".join(map(json.dumps, rows)))
    rig.server.respond = looks
    return rig


def loaded(rig, view):
    return datasets.load_dataset(str(rig.out / "dataset"), view, cache_dir=str(rig.out.parent / "cache"))


def lines(rig, name):
    return list(map(json.loads, (rig.out / "dataset" / name).read_text().splitlines()))


@pytest.mark.parametrize("batch", [False, True])
def test_every_call_shows_the_image_once_with_its_first_message(rig, monkeypatch, batch):
    monkeypatch.setattr(batching, "_FIRST_POLL_S", 0.01)
    result = rig.run(f"models.claude.batch={batch}", f"models.gpt.batch={batch}")
    assert [transcript.verified for transcript in rig.transcripts()] == [True] * 4
    shown = [call for call in rig.calls if PROMPT in call.messages[0][1]]
    assert [[image[:2] for image in call.images] for call in shown] == [[(0, "image/png")]] * 12
    assert len({call.path for call in shown if call.batched == batch}) == 2
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)
    rig.run(f"models.claude.batch={batch}", f"models.gpt.batch={batch}")
    assert len(rig.calls) == 16, "a resume buys nothing"


def test_each_row_of_each_view_holds_its_own_seeds_image(rig):
    rig.run(*ONE_SPLIT)
    views = read_summary(rig.out / "dataset").rows
    assert set(views) >= {"dialogues", "sft", "reasoning", "dpo", "kto", "prompts", "trainset"}
    for view in views:
        rows = loaded(rig, view)["train"]
        assert rows.features["images"] == datasets.List(datasets.Image())
        plain = rows.cast_column("images", datasets.List(datasets.Image(decode=False)))
        assert {(row["seed_id"], *(COLOURS[image["bytes"]] for image in row["images"])) for row in plain} == {
            ("none",),
            *((colour, colour) for colour in COLOURS.values()),
        }, view
    assert loaded(rig, "prompts")["train"][1]["images"][0].getpixel((0, 0)) == (255, 0, 0)
    assert "image-text-to-text" in (rig.out / "dataset/README.md").read_text()


def test_one_question_about_many_images_is_neither_a_duplicate_nor_one_split(rig, tmp_path):
    rows = []
    for number in range(12):
        (tmp_path / f"{number}.png").write_bytes(picture((number, 0, 0)))
        rows += [{"prompt": prompt, "answer": "dark", "image": f"{number}.png"} for prompt in (PROMPT, "Which shade?")]
    rig.seed_file.write_text("\n".join(map(json.dumps, [*rows, rows[0] | {"id": "twin"}])))
    (tmp_path / "eval.jsonl").write_text(json.dumps(rows[2]))
    rig.server.respond = lambda call: answer("dark")
    settings = (
        "dataset.splits.test=0.5",
        "dataset.splits.validation=0",
        "dataset.filters.evaluation_sets=[eval.jsonl]",
    )
    rig.run("protocol=best_of_n", *settings)
    assert read_summary(rig.out / "dataset").funnel["sft"].dropped == {"duplicate": 1}
    assert any("Skipped 1 of 25 seeds that overlap" in news for news in rig.listener.news)
    train, test = ({row["images"][0].getpixel((0, 0)) for row in split} for split in loaded(rig, "sft").values())
    assert len(train) + len(test) == len(train | test) == 12


def test_one_question_about_two_images_is_no_near_duplicate(rig, tmp_path):
    rig.seed_file.write_text(rig.seed_file.read_text().replace('"answer": "blue"', '"answer": "red"'))
    rig.server.respond = lambda call: answer("red")
    rig.run("protocol=best_of_n", *ONE_SPLIT)
    assert list(loaded(rig, "sft")["train"]["seed_id"]) == ["red", "blue"]


def test_the_jsonl_formats_keep_images_or_say_why_not(rig):
    rig.run("dataset.format=[openai,sharegpt]", *ONE_SPLIT)
    dataset, red = rig.out / "dataset", picture()
    content = [line["messages"][0]["content"] for line in lines(rig, "openai/reasoning_train.jsonl")]
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64encode(red).decode()}"}}
    assert content[:2] == ["Name the colour of no picture.", [image, {"type": "text", "text": PROMPT}]]
    assert len(lines(rig, "openai/dpo_train.jsonl")) == 1
    assert any("3 rows of dpo are left out" in warning for warning in read_summary(dataset).warnings)
    pairs = lines(rig, "sharegpt/dpo_train.jsonl")
    assert [[(dataset / "sharegpt" / name).read_bytes() for name in pair["images"]] for pair in pairs[:2]] == [
        [],
        [red],
    ]
    assert pairs[1]["conversations"][-1]["value"] == f"<image>{PROMPT}"
    assert json.loads((dataset / "sharegpt/dataset_info.json").read_text())["sparring_dpo_train"]["columns"]["images"]
    assert set(dataset.glob("sharegpt/*")) <= set(listed_files(dataset))


def test_llama_cpp_is_sent_webp_as_png_and_the_dataset_keeps_the_original(rig, tmp_path):
    webp = picture("blue", "WEBP", lossless=True)
    (tmp_path / "blue.webp").write_bytes(webp)
    rig.seed_file.write_text(json.dumps({"prompt": PROMPT, "answer": "blue", "image": "blue.webp"}))
    sent = []
    rig.server.respond = lambda call: sent.append(call.images[0][2]) or answer("blue")
    model = ("models.own.id=llamacpp/vision", f"models.own.base_url={rig.server.url}/v1")
    rig.run("protocol=nudge", "proposer=own", *model, *ONE_SPLIT)
    (seen,) = (PIL.Image.open(BytesIO(content)) for content in sent)
    assert (seen.format, seen.getcolors()) == ("PNG", [(64 * 48, (0, 0, 255))])
    assert loaded(rig, "sft")["train"][0]["images"][0].format == "WEBP"


def test_trl_places_the_image_and_reward_reads_its_messages(rig):
    data_utils = pytest.importorskip("trl.data_utils")
    rig.run(*ONE_SPLIT)
    row = loaded(rig, "prompts")["train"][1]
    prompt = data_utils.prepare_multimodal_messages(row.pop("prompt"), images=row["images"])
    assert [part["type"] for part in prompt[-1]["content"]] == ["image", "text"]
    columns = {name: [value] * 2 for name, value in row.items()}
    assert sparring.reward(["red", "blue"], prompts=[prompt] * 2, **columns) == [1.0, 0.0]


def test_a_trainset_has_the_images_as_an_input(rig):
    rig.run(*ONE_SPLIT)
    examples = sparring.load_trainset(rig.out)
    assert len(set(examples)) == 4
    assert (examples[0].images, examples[1].images[0].to_pil().getpixel((0, 0))) == ((), (255, 0, 0))
    signature = dspy.Signature("images: list[dspy.Image], prompt -> answer")
    messages = dspy.ChatAdapter().format(signature, [], dict(examples[1].inputs()))
    assert "image" in [getattr(part, "type", None) for part in messages.messages[-1].parts]
    assert sparring.metric(examples[1], dspy.Prediction(answer="red"))


@pytest.mark.parametrize("model", ["ollama/llama3", "vllm/openai/gpt-oss-20b", "local/."])
def test_a_model_known_to_lack_vision_is_refused_before_any_call(rig, model):
    with pytest.raises(SparringError, match=rf"Seed red has an image, which critic \({model}\) cannot see"):
        rig.run("critic=own", f"models.own.id={model}", f"models.own.base_url={rig.server.url}")
    assert not rig.calls


def test_ollama_is_shown_the_image_and_its_context_is_tried_with_it(rig):
    rig.server.own_models["llava"] = ["completion", "vision"]
    rig.run("proposer=own", "models.own.id=ollama/llava", f"models.own.base_url={rig.server.url}")
    assert all(transcript.verified for transcript in rig.transcripts())
    probed = {image for probe in rig.server.probes for turn in probe["messages"] for image in turn.get("images", ())}
    assert probed == {b64encode(content).decode() for content in COLOURS}


@pytest.mark.parametrize("size", [(1, 1), (1024, 1024), (4032, 3024), (8000, 30)])
def test_the_worst_case_covers_what_an_image_is_billed(rig, tmp_path, size):
    content = picture(size=size, kind="JPEG")
    (tmp_path / "big.jpg").write_bytes(content)
    rig.seeds(1, image="big.jpg")
    rig.script(answer("A river."), Fault.reset(), APPROVAL)
    result = rig.run("models.gpt.max_tokens=20")
    assert result.progress.spent_usd >= rig.server.billed_usd
    for call in rig.calls:
        request = Request(call.system, (Message(*call.messages[0]),), 1, images=(Image("image/jpeg", content),))
        assert call.usage.input <= request.most_input_tokens()
        assert call.usage.input * 0.8 <= request.likely_input_tokens()
