import compileall
import gc
import os
import sys
import threading

import pytest

import sparring
from tests.support.configs import cache_packaged_configs
from tests.support.rig import Rig, mend_on_third_try
from tests.support.standin import StandIn

_PROVIDER_VARIABLES = ("_API_KEY", "_BASE_URL", "OLLAMA_HOST")
_CLOUD_VARIABLES = ("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "ANTHROPIC_")


def pytest_configure():
    compileall.compile_dir(sparring.__path__[0], quiet=2)  # or, under PYTHONDONTWRITEBYTECODE, every subprocess would
    cache_packaged_configs()
    gc.set_threshold(50_000, 20, 20)  # with torch and DSPy loaded, each full collection takes half a second
    os.fsync = lambda descriptor: None  # it guards against a power cut, which no test can tell


@pytest.fixture(autouse=True)
def no_real_providers(monkeypatch):
    """A developer's own keys must never be spent by a test."""
    for name in list(os.environ):
        if name.endswith(_PROVIDER_VARIABLES) or name.startswith(_CLOUD_VARIABLES):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG"):
        monkeypatch.setenv(name, os.devnull)


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, request, monkeypatch):
    """Each test is a user who has named no checker yet."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state" / str(id(request.node))))


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    """Loading a user's code adds its folder to the path, and Streamlit replaces `__main__`."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def rig(no_real_providers, tmp_path, monkeypatch):
    with StandIn(mend_on_third_try) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(tmp_path)
        yield Rig(server, tmp_path)


@pytest.fixture(scope="session")
def tiny_generator():
    from sparring.models.generation import Generator

    return Generator("HuggingFaceTB/SmolLM2-135M-Instruct", 0, threading.Event())
