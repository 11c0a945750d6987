"""A real local model: SmolLM2-135M-Instruct."""

import asyncio
import threading

import pytest

from sparring.models.interface import Cause, Request
from sparring.models.settings import resolve
from sparring.records import Message, SparringError, Stop

TINY = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
SPEC = resolve(TINY, {})

pytestmark = pytest.mark.xdist_group("local")


def ask(text, max_tokens=12, **more):
    return Request("Answer briefly.", (Message("user", text),), max_tokens, temperature=0, **more)


@pytest.fixture
def generator(tiny_generator):
    return tiny_generator


@pytest.mark.slow
def test_a_batch_gives_what_transformers_gives_for_each_prompt_alone(monkeypatch):
    import torch

    from sparring.models import generation

    monkeypatch.setattr(generation, "has_bfloat16", lambda: False)  # whose rounding breaks near ties either way
    generator = generation.Generator(SPEC.name, 0, threading.Event())
    requests = [ask("What is the capital of France?"), ask("Say hi."), ask("Tell me a long story about a dog.", 5)]
    requests.append(requests[1])
    replies = generator.answer(requests)
    for request, reply in zip(requests, replies, strict=True):
        prompt = generator._tokens(request)
        alone = generator._model.generate(torch.tensor([prompt]), max_new_tokens=request.max_tokens, do_sample=False)
        assert reply.text == generator._tokenizer.decode(alone[0, len(prompt) :], skip_special_tokens=True).strip()
        assert reply.usage.input_tokens == len(prompt)
    assert "Paris" in replies[0].text
    assert (replies[0].stop, replies[2].stop, replies[2].usage.output_tokens) == (Stop.END, Stop.CUT_OFF, 5)


def test_the_model_picks_among_the_choices_that_it_is_given(generator):
    choices = ("It is Paris. FINISHED", "It is Rome. REVISE")
    france, italy = generator.answer([ask(f"Capital of {land}?", choices=choices) for land in ("France", "Italy")])
    assert (france.text, italy.text, france.stop) == (*choices, Stop.END)


def test_likelihoods_tell_sentences_from_fragments(generator):
    whole, fragment = '"The baker opens her shop at dawn!"', "A small shop with warm bread and cakes."
    answers = [(whole,), (fragment,), (whole, fragment), ("I like tea.", whole), ("word " * 9000,)]
    *verdicts, too_long = generator.answer([ask("", choices=("yes", "no"), sentences=own) for own in answers])
    assert [verdict.text for verdict in verdicts] == ["yes", "no", "no", "yes"]
    assert verdicts[2].usage.input_tokens == verdicts[0].usage.input_tokens + verdicts[1].usage.input_tokens
    assert too_long.cause is Cause.CONTEXT_OVERFLOW


def test_a_prompt_past_the_context_fails_alone(generator):
    too_long, fine = generator.answer([ask("word " * 9000), ask("Say hi.", 2)])
    assert too_long.cause is Cause.CONTEXT_OVERFLOW
    assert fine.text


def test_calls_from_different_debates_are_generated_together(generator, monkeypatch):
    from sparring.models import local

    sizes, answer = [], generator.answer
    monkeypatch.setattr(
        generator, "answer", lambda requests, lines: sizes.append(len(lines)) or answer(requests, lines)
    )
    monkeypatch.setattr(local, "Generator", lambda *_: generator)

    async def five_at_once():
        model = local.LocalModel(SPEC, 0)
        return await asyncio.gather(*(model.reply(ask(f"Count to {n}.", 2)) for n in range(5)))

    assert len(asyncio.run(five_at_once())) == 5
    assert sizes == [5]


def test_a_reply_is_heard_piece_by_piece_on_the_loops_thread(generator, monkeypatch):
    from sparring.models import local

    monkeypatch.setattr(local, "Generator", lambda *_: generator)
    pieces, threads = [], set()

    def hear(piece):
        pieces.append(piece)
        threads.add(threading.current_thread())

    reply = asyncio.run(local.LocalModel(SPEC, 0).reply(ask("Hi.", choices=("Yes 日本語 one", "Yes 日本語 two")), hear))
    assert "".join(pieces) == reply.text and len(pieces) > 2 and "\ufffd" not in reply.text
    assert threads == {threading.current_thread()}


def test_a_cancelled_reply_stops_being_generated(generator, monkeypatch):
    from sparring.models import local

    monkeypatch.setattr(local, "Generator", lambda *_: generator)
    results, answer = [], generator.answer
    monkeypatch.setattr(generator, "answer", lambda *batch: results.extend(answer(*batch)) or results)

    async def one_hangs_up():
        model, story = local.LocalModel(SPEC, 0), "Tell me a long story about a dog."
        dropped = asyncio.create_task(model.reply(ask(story, 200), lambda _: dropped.cancel()))
        return await model.reply(ask(story, 8))

    assert asyncio.run(one_hangs_up()).usage.output_tokens == 8
    assert min(reply.usage.output_tokens for reply in results) < 8


def test_a_local_model_debates_a_hosted_one(rig):
    transcript = rig.debate("critic=tiny", "protocol.max_turns=2")
    review = transcript.turns[1]
    assert (review.model, review.cost_usd) == (TINY, 0)
    assert review.review.approves is not None


def test_a_folder_that_holds_no_model_is_named(rig, tmp_path):
    with pytest.raises(SparringError, match="could not be loaded"):
        rig.run(f"proposer=local/{tmp_path}")
