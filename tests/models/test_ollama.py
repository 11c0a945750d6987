"""A real Ollama server, which speaks both protocols, serving SmolLM2-135M-Instruct."""

import asyncio
import os
import shutil
import socket
import subprocess

import pytest
from huggingface_hub import snapshot_download

from sparring.models.discovery import served_models
from sparring.models.interface import Request
from sparring.models.opening import open_model
from sparring.models.settings import ModelSettings, access_to, resolve
from sparring.records import Message, Outcome, SparringError
from tests.support.pictures import picture
from tests.support.rig import wait_until

CONTEXT = 512
SHORT = ("models.own.short_prompts=true", "models.own.max_tokens=40", "proposer=own", "critic=own")
TEMPLATE = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ollama"), reason="no `ollama` on PATH; .ci/run shows how to install it"),
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host = f"127.0.0.1:{spare.getsockname()[1]}"
    settings = {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": str(CONTEXT), "HOME": str(home)}
    environment = os.environ | settings

    def ollama(*arguments):
        return subprocess.run(["ollama", *arguments], env=environment, cwd=home, capture_output=True, text=True)

    # Ollama refuses the links of the Hugging Face cache, so the files are copied.
    files = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"])
    shutil.copytree(files, home / "weights")
    (home / "Modelfile").write_text(f'FROM ./weights\nTEMPLATE """{TEMPLATE}"""\nPARAMETER num_thread 2\n')
    with subprocess.Popen(
        ["ollama", "serve"], env=environment, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(lambda: ollama("list").returncode == 0)
            created = ollama("create", "smol")
            assert created.returncode == 0, created.stderr
            yield f"http://{host}"
        finally:
            server.terminate()


@pytest.mark.parametrize("provider", ["ollama", "openai", "anthropic"])
def test_debates_run_over_each_protocol_within_max_tokens(rig, address, provider):
    rig.seeds(3)
    result = rig.run(*SHORT, f"models.own.id={provider}/smol", f"models.own.base_url={address}", "protocol.max_turns=3")
    assert (result.stopped, result.statistics.debates, result.progress.spent_usd) == (None, 3, 0)
    for turn in (turn for transcript in rig.transcripts() for turn in transcript.turns):
        assert turn.text
        assert turn.usage.input_tokens > 10
        assert 0 < turn.usage.output_tokens <= 40


@pytest.mark.parametrize(("words", "overflows"), [(CONTEXT // 2, False), (CONTEXT * 2, True)])
def test_a_prompt_past_the_context_ends_the_debate_and_is_not_cut(rig, address, monkeypatch, words, overflows):
    monkeypatch.setenv("OLLAMA_HOST", address.removeprefix("http://"))
    rig.seeds(prompt="river " * words)
    transcript = rig.debate(*SHORT, "models.own.id=ollama/smol", "protocol.max_turns=1")
    assert (transcript.outcome is Outcome.CONTEXT_OVERFLOW) is overflows
    assert overflows is ("OLLAMA_CONTEXT_LENGTH" in (transcript.detail or ""))


def test_early_turns_are_never_dropped_to_make_a_history_fit(rig, address):
    brief = "river " * (CONTEXT * 2 // 3)
    rig.seeds(prompt=brief, checks=[{"kind": "includes", "words": ["zeppelin"]}])
    rig.server.respond = lambda call: "No. REVISE"
    own = ("models.own.id=ollama/smol", f"models.own.base_url={address}", "models.own.extra_body.stop=[' ']")
    transcript = rig.debate(*SHORT[:3], *own, "protocol.max_turns=3")
    assert (transcript.outcome, len(transcript.turns)) == (Outcome.CONTEXT_OVERFLOW, 2), (
        "the revision repeats the brief"
    )


def test_a_model_that_is_not_there_stops_the_run(rig, address):
    stopped = rig.run(*SHORT, "models.own.id=ollama/absent", f"models.own.base_url={address}").stopped
    assert "not found" in stopped
    assert "ollama pull absent" in stopped


def spec_of(provider, address):
    return resolve("own", {"own": ModelSettings(id=f"{provider}/smol", base_url=address)})


@pytest.mark.parametrize("provider", ["ollama", "anthropic"])
def test_a_streamed_reply_equals_the_plain_one(address, provider):
    spec, heard = spec_of(provider, address), []
    request = Request("", (Message("user", "Describe a river."),), max_tokens=12, temperature=0)

    async def both():
        model = open_model(spec, access_to(spec), 0)
        try:
            await model.reply(request)  # so that the other two find the same prompt cached
            return await model.reply(request), await model.reply(request, heard.append)
        finally:
            await model.close()

    plain, streamed = asyncio.run(both())
    assert streamed == plain
    assert "".join(heard) == plain.text
    assert len(heard) > 5


@pytest.mark.parametrize(("provider", "name"), [("ollama", "smol"), ("vllm", "smol:latest")])
def test_its_models_are_listed_by_either_api(address, provider, name):
    assert asyncio.run(served_models(spec_of(provider, address))) == [f"{provider}/{name}"]


def test_a_model_without_vision_is_refused_before_any_call(rig, address, tmp_path):
    (tmp_path / "red.png").write_bytes(picture())
    rig.seeds(image="red.png")
    with pytest.raises(SparringError, match="cannot see"):
        rig.run(*SHORT, "models.own.id=ollama/smol", f"models.own.base_url={address}")
