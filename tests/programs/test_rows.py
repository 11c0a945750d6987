"""What turns that used tools become in the dataset."""

import json
from pathlib import Path

import datasets
import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.programs.toolbox import measure
from sparring.records import Grade
from tests.support.pictures import picture
from tests.support.program_replies import result_in, runs, submits, uses
from tests.support.rig import APPROVAL, OBJECTION, RIGHT, WRONG, answer, turn_number

ONE_SPLIT = ("dataset.splits.validation=0", "dataset.splits.test=0")
ALONE = ("protocol=nudge", "protocol.revisions=0", *ONE_SPLIT)
CALCULATOR = (*ALONE, "programs.proposer.module=ReAct", "programs.proposer.tools=[calculate]")


def rows_of(folder, view="tools"):
    return datasets.load_dataset(str(folder / "dataset"), view, split="train", cache_dir="cache")


def exported(rig, *overrides):
    settings = compose("export", [f"runs=[{rig.out}]", "out=again", *ONE_SPLIT, *overrides], ExportSettings)
    return export(settings, "sparring export").summary


def tool_critic(call):
    if "You are a critic" not in call.system:
        return answer(RIGHT if turn_number(call) else WRONG)
    sentence = RIGHT if RIGHT in call.messages[0][1] else WRONG
    if not turn_number(call):
        return uses("measure", text=sentence)
    return submits(f"The tool agrees. {APPROVAL}" if "river" in str(result_in(call)) else OBJECTION)


def test_the_tool_critic_exports_in_tool_calling_form(rig):
    rig.server.respond = tool_critic
    dataset = rig.run("+experiment=tool_critic", *ONE_SPLIT).dataset
    reviews = rig.transcripts()[0].turns[1::2]
    assert [turn.review.grade for turn in reviews] == [Grade.TRUE_OBJECTION, Grade.TRUE_APPROVAL]
    row = next(row for row in rows_of(rig.out) if len(row["prompt"]) == 1)
    asks, result, verdict = row["completion"]
    assert asks["tool_calls"] == [{"type": "function", "function": {"name": "measure", "arguments": {"text": WRONG}}}]
    assert (result["role"], result["name"], json.loads(result["content"])) == ("tool", "measure", measure(WRONG))
    assert verdict.keys() == {"role", "content"} and "revised" in verdict["content"]
    assert [tool["function"]["name"] for tool in json.loads(row["tools"])] == ["measure", "count_letter", "calculate"]
    assert dataset.funnel["critic"].dropped["tool_talk"] == 1 and dataset.rows["tools"] == {"train": 2}
    assert exported(rig, "recheck=true").fingerprint == dataset.fingerprint


def test_only_the_try_that_passed_is_exported_with_its_image(rig):
    Path("red.png").write_bytes(picture())
    rig.seeds(1, image="red.png")
    tries = (uses("calculate", expression="1"), submits(answer(WRONG)), uses("calculate", expression="2"))
    rig.script(*tries, submits(answer(RIGHT)))
    inner = ("programs.proposer.inner.module=ReAct", "programs.proposer.inner.tools=[calculate]")
    rig.debate(*ALONE, "programs.proposer.module=BestOfN", *inner)
    (row,) = rows_of(rig.out)
    assert [message["content"] for message in row["completion"]] == [
        "I need calculate.",
        "2",
        f"Step by step.\nFinal answer: {RIGHT}",
    ]
    assert row["images"][0].size == (64, 48)


def test_code_that_leans_on_a_failed_step_gives_no_row(rig):
    rig.script(runs(f"found = {answer(RIGHT)!r}\n1 / 0"), runs("SUBMIT(found)"))
    result = rig.run(*ALONE, "programs.proposer.module=RLM")
    assert result.progress.verified == 1 and result.dataset.funnel["tools"].dropped == {"wording": 1}


def test_a_call_of_a_tool_that_is_not_there_is_a_failed_step_and_gives_no_row(rig):
    rig.script(uses("calculate", expression="4"), uses("sum", a=4, b=5), submits(answer(RIGHT)))
    result = rig.run(*CALCULATOR)
    (turn,) = rig.transcripts()[0].turns
    used = [(step.name, json.loads(step.given), step.result, step.failed) for step in turn.steps if step.kind == "tool"]
    assert used == [
        ("calculate", {"expression": "4"}, "4", False),
        ("sum", {"a": 4, "b": 5}, "Unknown tool: sum", True),
    ]
    assert result.progress.verified == 1 and result.dataset.funnel["tools"].dropped == {"wording": 1}


def test_a_false_guess_at_a_tools_result_gives_no_row(rig):
    guess = uses("calculate", expression="4837 * 769").replace(
        "I need calculate.", "4837 * 769 = 3674463. I will check."
    )
    rig.script(guess, submits(answer(RIGHT)))
    result = rig.run(*CALCULATOR)
    assert result.progress.verified == 1 and result.dataset.funnel["tools"].dropped == {"false_working": 1}


def test_a_row_declares_the_functions_that_its_code_calls(rig):
    rig.script(runs("print(calculate('6*7'))"), runs(f"SUBMIT({answer(RIGHT)!r})"))
    rig.debate(*ALONE, "programs.proposer.module=RLM", "programs.proposer.tools=[calculate]")
    (row,) = rows_of(rig.out)
    assert row["completion"][1]["content"] == "42" and "calculate(expression): Work out" in row["tools"]


def test_an_answer_from_a_users_tool_is_taught_only_with_the_tool(rig):
    Path("tools.py").write_text('def order(number: int) -> str:\n    """Look an order up."""\n    return "river"\n')
    rig.script(uses("order", number=7), submits(answer(RIGHT)))
    result = rig.run(*ALONE, "programs.proposer.module=ReAct", "programs.proposer.tools=[tools.py:order]")
    assert result.dataset.rows.keys() == {"tools", "dialogues", "prompts"}


def test_a_critic_that_never_saw_the_context_gives_no_row(rig):
    rig.seeds(1, context="A river.")
    rig.script(runs(f"SUBMIT({answer(RIGHT)!r})"), uses("measure", text=RIGHT), submits(APPROVAL))
    result = rig.run("+experiment=tool_critic", "programs.proposer.module=RLM", "dataset.filters.balance=false")
    assert result.dataset.kinds == {"tools": {"answer": 1}}


@pytest.mark.slow
def test_trl_renders_a_row_with_a_tool_aware_template_and_max_length_counts_as_it_does(rig):
    trl = pytest.importorskip("trl", reason="the trainers come with the `train` extra")
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    rig.script(uses("calculate", expression="6*7"), submits(answer(RIGHT)))
    rig.debate(*CALCULATOR)
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.chat_template = Path(trl.__file__).with_name("chat_templates").joinpath("qwen2_5.jinja").read_text()
    tokenizer.save_pretrained("student")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained("student")
    config = trl.SFTConfig("trained", assistant_only_loss=True, use_cpu=True, bf16=False)
    (row,) = trl.SFTTrainer("student", args=config, train_dataset=rows_of(rig.out)).train_dataset
    seen = tokenizer.decode(row["input_ids"])
    taught = tokenizer.decode([label for label in row["labels"] if label != -100])
    assert "Work out arithmetic" in seen and "<tool_response>\n42\n" in seen and "42" not in taught
    assert '{"name": "calculate", "arguments": {"expression": "6*7"}}' in taught and RIGHT in taught
    for limit, kept in ((len(row["input_ids"]), True), (len(row["input_ids"]) - 1, False)):
        summary = exported(rig, "dataset.filters.tokenizer=student", f"dataset.filters.max_length={limit}")
        assert ("tools" in summary.rows) is kept
