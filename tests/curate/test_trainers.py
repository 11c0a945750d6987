"""TRL's trainers take real steps on exported folders as they are, and their loss falls on the targets alone."""

import math
import shutil
from functools import partial

import pytest

import sparring
from sparring.records import Seed
from tests.support.debates import RIGHT, WRONG, Debate, build, mended, names

pytestmark = pytest.mark.slow
STUDENT = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def trl():
    return pytest.importorskip("trl", reason="the trainers come with the `train` extra")


@pytest.fixture(scope="module")
def tokenizer(trl):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(STUDENT)


@pytest.fixture(scope="module")
def student(tmp_path_factory, tokenizer):
    """The folder of a two-layer model with random weights."""
    from transformers import LlamaConfig, LlamaForCausalLM, set_seed

    set_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    tokens = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    folder = tmp_path_factory.mktemp("student")
    LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes, **tokens)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def trainer(trl, student, tmp_path):
    """Makes the named trainer over a view, and gives it with the view's rows."""
    import datasets

    def make(name, view, *overrides, options=None, debates=None, **arguments):
        folder = build(tmp_path, debates or map(mended, names(2)), *overrides).folder
        rows = datasets.load_dataset(str(folder), view, split="train", cache_dir=str(tmp_path / "cache"))
        usual = {
            "max_steps": 2,
            "per_device_train_batch_size": 2,
            "use_cpu": True,
            "bf16": False,
            "learning_rate": 0.01,
        }
        config = getattr(trl, f"{name}Config")(str(tmp_path / "out"), save_strategy="no", **usual, **options or {})
        return getattr(trl, f"{name}Trainer")(student, args=config, train_dataset=rows, **arguments), rows

    return make


def assert_it_learns(trainer):
    before = [weights.detach().clone() for weights in trainer.model.parameters()]
    result = trainer.train()
    assert result.global_step == 2 and math.isfinite(result.training_loss)
    assert any(not old.equal(new) for old, new in zip(before, trainer.model.parameters(), strict=True))


def in_the_loss(trainer, tokenizer):
    """The text of the tokens that each sequence of a batch of all the rows is trained on."""
    batch = trainer.data_collator(list(trainer.train_dataset))
    mask = batch["labels"] != -100 if "labels" in batch else batch["completion_mask"].bool()
    return [tokenizer.decode(ids[kept]) for ids, kept in zip(batch["input_ids"], mask, strict=True)]


def ended(rows, column):
    return [f"{row[column][0]['content']}<|im_end|>\n" for row in rows]


@pytest.mark.parametrize("view", ["sft", "reasoning"])
@pytest.mark.parametrize("style", [(), ("dataset.system=seat", "dataset.target=worked")])
def test_sft(trainer, tokenizer, view, style):
    sft, rows = trainer("SFT", view, *style)
    assert in_the_loss(sft, tokenizer) == ended(rows, "completion")
    assert_it_learns(sft)


def test_dpo(trainer, tokenizer):
    dpo, rows = trainer("DPO", "dpo")
    assert in_the_loss(dpo, tokenizer) == ended(rows, "chosen") + ended(rows, "rejected")
    assert_it_learns(dpo)


def test_kto(trainer, tokenizer):
    kto, rows = trainer("KTO", "kto", "dataset.target=worked")
    assert sorted(in_the_loss(kto, tokenizer)) == sorted(ended(rows, "completion"))
    assert set(rows["label"]) == {True, False}
    assert_it_learns(kto)


def test_grpo(trainer, tokenizer):
    """A random model passes nothing, so its first reply to each prompt is replaced with a right one."""

    def rollout(prompts, trainer):
        words = [prompt[-1]["content"].split('"')[1] for prompt in prompts]
        replies = [(WRONG if number % 2 else RIGHT).replace("river", word) for number, word in enumerate(words)]
        completions = [[*tokenizer.encode(reply), tokenizer.eos_token_id] for reply in replies]
        ids = tokenizer.apply_chat_template(prompts, add_generation_prompt=True)["input_ids"]
        return {"prompt_ids": ids, "completion_ids": completions, "logprobs": None}

    options = {"num_generations": 2, "max_completion_length": 12, "logging_steps": 1}
    sampled, _ = trainer("GRPO", "prompts", options=options, reward_funcs=sparring.reward)
    assert sampled.train().global_step == 2 and sampled.state.log_history[0]["rewards/reward/mean"] == 0
    guided, _ = trainer("GRPO", "prompts", options=options, reward_funcs=sparring.reward, rollout_func=rollout)
    assert_it_learns(guided)
    assert guided.state.log_history[0]["rewards/reward/mean"] == 0.5


CODE = [{"kind": "python_tests", "tests": ["assert f(1) == 1", "assert f(-1) == 1"]}]


@pytest.mark.parametrize(
    ("seed", "replies", "mean"),
    [
        (Seed("maths", "Halve 1.", answer=r"\frac{1}{2}"), ["One over two.\n\\boxed{0.5}", "\\boxed{2}"], 0.5),
        (Seed("code", "Write f, the absolute value.", CODE), ["```\nf = abs\n```", "```\nf = int\n```"], 0.75),
    ],
    ids=["maths", "code"],
)
def test_grpo_with_partial_credit(trainer, tokenizer, seed, replies, mean):
    if seed.checks and not shutil.which("bwrap"):
        pytest.skip("code runs only in the sandbox")

    def rollout(prompts, trainer):
        ids = tokenizer.apply_chat_template(prompts, add_generation_prompt=True)["input_ids"]
        completions = [[*tokenizer.encode(reply), tokenizer.eos_token_id] for reply in replies]
        return {"prompt_ids": ids, "completion_ids": completions, "logprobs": None}

    grpo, _ = trainer(
        "GRPO",
        "prompts",
        debates=[Debate(seed).propose(replies[1]).end()],
        options={"num_generations": 2, "logging_steps": 1},
        reward_funcs=partial(sparring.reward, partial_credit=True),
        rollout_func=rollout,
    )
    assert_it_learns(grpo)
    assert grpo.state.log_history[0]["rewards/reward/mean"] == mean


def test_max_length_keeps_exactly_the_rows_that_the_trainer_would_not_cut(trainer):
    whole, _ = trainer("SFT", "sft")
    lengths = sorted(map(len, whole.train_dataset["input_ids"]))
    limit = lengths[-1] - 1
    limited, _ = trainer("SFT", "sft", f"dataset.filters.tokenizer={STUDENT}", f"dataset.filters.max_length={limit}")
    assert sorted(map(len, limited.train_dataset["input_ids"])) == [length for length in lengths if length <= limit]
    assert lengths[0] <= limit


def test_targets_can_be_limited_in_tokens(tmp_path, tokenizer):
    tokens = len(tokenizer.encode(RIGHT))
    limits = f"dataset.filters.min_tokens={tokens}", f"dataset.filters.max_tokens={tokens}"
    limits += (f"dataset.filters.tokenizer={STUDENT}",)
    assert build(tmp_path, [mended()], *limits, "dataset.target=answer").targets() == [RIGHT, RIGHT]
    assert build(tmp_path, [mended()], *limits).summary.funnel["sft"].dropped == {"length": 2}
