"""Every command and snippet in the README and the docs runs as it is written.

Hosted models are the stand-in, and so is the Hub. `reader.py` says what is made smaller, and what is not run.
A page is followed from the top in an empty folder. A block that opens with a comment such as `# mine.py` is that file.
"""

import re
import shutil
import socket
import sys
from functools import cache, wraps

import pytest

from sparring.checks import Grader
from sparring.engine.calls import caller
from sparring.models.providers import PROVIDERS
from sparring.tasks.sentences.puzzles import Puzzles
from tests.docs.examples import PAGES, Example, examples_in
from tests.docs.models import Cast, InProcess
from tests.docs.reader import Reader
from tests.support.hub_standin import HubStandIn
from tests.support.students import make_student

EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def after(monkeypatch, owner, method, note):
    """`note` is given the last argument of each call of the method, and its result."""
    original = getattr(owner, method)

    @wraps(original)
    def noting(*arguments):
        result = original(*arguments)
        note(arguments[-1], result)
        return result

    monkeypatch.setattr(owner, method, noting)


@pytest.fixture
def models(rig, monkeypatch):
    cast, open_model = Cast(), caller.open_model

    def opened(spec, access, seed):
        is_stand_in = access and access.base_url.startswith(rig.server.url)
        return open_model(spec, access, seed) if is_stand_in else InProcess(cast)

    rig.server.respond = cast
    monkeypatch.setattr(caller, "open_model", opened)
    for provider in PROVIDERS.values():
        for name in set(provider.key_envs) - rig.server.env.keys():
            monkeypatch.setenv(name, "not-a-real-key")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://team.invalid")
    after(monkeypatch, Puzzles, "draw", lambda _, puzzle: cast.sentences.append(puzzle.witness))
    for method in ("validate", "covers"):
        after(monkeypatch, Grader, method, lambda seed, _: cast.seeds.setdefault(seed.prompt, seed))
    return rig.server


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants

    with HubStandIn() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        # The client read its environment when it was imported.
        files = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield server


@pytest.fixture
def no_other_servers(models, hub, monkeypatch):
    """The pages name real addresses, such as Ollama's."""
    allowed, connect = {models.url, hub.url}, socket.socket.connect

    def guarded(client, address):
        assert not isinstance(address, tuple) or f"http://{address[0]}:{address[1]}" in allowed, address
        return connect(client, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)


@pytest.fixture
def reader(no_other_servers, monkeypatch, tmp_path):
    import dspy

    @cache
    def student():
        from transformers import TrainingArguments

        finish = TrainingArguments.__post_init__

        def one_step(settings):
            vars(settings).update(use_cpu=True, bf16=False, max_steps=1, max_completion_length=4)
            finish(settings)

        monkeypatch.setattr(TrainingArguments, "__post_init__", one_step)
        return make_student(tmp_path / "tiny")

    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(dspy, "cache", dspy.cache)
    dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=False)
    monkeypatch.setattr("streamlit.web.bootstrap.run", lambda *_: None)  # it would serve until Ctrl-C
    yield Reader(student)
    dspy.configure(lm=None)


@pytest.mark.slow
@EACH_PAGE
def test_a_page_can_be_followed(reader, models, page):
    text = page.read_text()
    if "bubblewrap" in text and '"tests":' in text and not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    for example in examples_in(text):
        print(f"\n>>> {example.name or example.text}")
        models.respond.asked.clear()
        try:
            reader.follow(example)
        except Exception as error:
            error.add_note(f"In {page.name}:\n{example.text}")
            raise


@EACH_PAGE
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", _prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not heading or heading in _anchors(target), f"{path}#{heading}"


def _prose(page):
    return re.sub(r"(?ms)^ *(`{3,}).*?^ *\1$", "", page.read_text())


def _anchors(page):
    return [
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", _prose(page))
    ]


def test_commands_are_told_from_files_and_output():
    page = (
        "Try `sparring run seed=1` or `sparring ask key=value`.\n"
        "```sh\ncat > a.csv <<'EOF'\nprompt\nEOF\n\n# Then:\nsparring run task.template='a\nb' \\\n  seed=2\n```\n"
        "```\n$ sparring check\nRead 1 seed.\n```\n```python\n# mine.py\nx = 1\n```\n```text\nsparring is done\n```\n"
    )
    assert list(examples_in(page)) == [
        Example("command", "sparring run seed=1"),
        Example("file", "prompt\n", "a.csv"),
        Example("command", "sparring run task.template='a\nb'    seed=2"),
        Example("command", "sparring check"),
        Example("file", "# mine.py\nx = 1\n", "mine.py"),
    ]
