import asyncio
import socket
from unittest.mock import AsyncMock

import pytest

from sparring.models import discovery
from sparring.models.settings import ModelSettings, resolve
from sparring.records import SparringError
from tests.support.standin.catalog import served


def listed(provider, **settings):
    return asyncio.run(discovery.served_models(resolve("own", {"own": ModelSettings(id=f"{provider}/-", **settings)})))


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_every_page_of_a_providers_models_is_listed(rig, provider):
    assert listed(provider) == sorted(f"{provider}/{name}" for name in served(provider))


def test_ollamas_models_are_listed_but_for_embedders(rig, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", rig.server.url)
    rig.server.own_models = {"llama3": [], "qwen:4b": [], "nomic-embed-text": []}
    assert listed("ollama") == ["ollama/llama3", "ollama/qwen:4b"]
    rig.server.own_models = {}
    assert listed("ollama") == []


def test_a_providers_key_does_not_go_to_another_address(rig):
    assert listed("openai", base_url=rig.server.url) == ["openai/llama3"], "the list for a caller with no key"


def test_a_refused_key_is_named(rig, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(SparringError, match="Fix the key in OPENAI_API_KEY"):
        listed("openai")


def test_a_wrong_path_names_the_setting(rig):
    with pytest.raises(SparringError, match=r"404.*models\.own\.base_url"):
        listed("vllm", base_url=f"{rig.server.url}/elsewhere")


@pytest.mark.parametrize(("listens", "cause"), [(False, "cannot reach"), (True, "no answer in")])
def test_a_server_that_is_down_or_silent_is_given_up_with_the_fix(monkeypatch, listens, cause):
    monkeypatch.setattr(discovery, "TIMEOUT_S", 0.2)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        with pytest.raises(SparringError, match=f"{cause}.*ollama serve"):
            listed("ollama", base_url=f"http://127.0.0.1:{server.getsockname()[1]}")


def test_a_bare_list_of_models_is_read(rig, monkeypatch):
    monkeypatch.setattr(discovery.Transport, "json", AsyncMock(return_value=[{"id": "maker/model"}]))
    assert listed("together", base_url=rig.server.url) == ["together/maker/model"]
