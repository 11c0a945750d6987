"""The viewer's pages under Streamlit's AppTest, and runs to show in them."""

import html
import re
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from sparring.api.config import compose
from sparring.engine.stop import StopSignal
from sparring.engine.store.journal import Journal
from sparring.ui.backend.settings import ViewSettings
from sparring.ui.backend.viewer import Viewer
from sparring.ui.server import address_with_token

HOSTILE = (
    '![x](/fetched.png) [bank](/fetched) <img src="/fetched.png" onerror="document.title=1"> '
    "<script>document.title=1</script> :red[alarm] $x$ \x1b[2J \u202eabc"
)
_OF_A_TAB = ("page", "token")


def viewer_of(*overrides):
    models = [item for item in overrides if item.startswith("models.")]
    return Viewer(compose("view", overrides, ViewSettings), models)


@pytest.fixture
def viewer(rig):
    with closing(viewer_of(f"runs=[{rig.out.parent}]")) as shared:
        yield shared


def _script(viewer):
    from sparring.ui.frame import show

    show(viewer)


class Tab:
    def __init__(self, viewer, page="Browse", token=None, **address):
        self.app = AppTest.from_function(_script, args=(viewer,), default_timeout=60)
        self.app.session_state["page"] = page
        self.app.query_params["token"] = address_with_token("").partition("=")[2] if token is None else token
        self.app.query_params.update(address)
        self.reload()

    def reload(self):
        self.app.run()
        assert not self.app.exception, self.app.exception
        return self

    def set(self, **values):
        for key, value in values.items():
            self.app.get_by_key(key).set_value(value)
            self.reload()
        return self

    def click(self, key):
        self.app.button(key=key).click()
        return self.reload()

    def press(self, label):
        (button,) = (button for button in self.app.button if button.label == label)
        return self.click(button.key)

    def go(self, **address):
        self.app.query_params.update(address)
        return self.reload()

    def reopened(self, viewer):
        """A new tab at this one's address."""
        return Tab(viewer, **{name: value for name, value in self.app.query_params.items() if name not in _OF_A_TAB})

    @property
    def source(self):
        return "".join(element.proto.body for element in self.app.get("html") if "<style>" not in element.proto.body)

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.source)).split())

    @property
    def listed(self):
        return [html.unescape(found) for found in re.findall('class="preview">(.*?)<', self.source)]


def open_journal(run):
    run.mkdir(parents=True, exist_ok=True)
    return closing(Journal(run, StopSignal()))


def write_to(journal, *debates):
    for debate in debates:
        journal.add_transcript(debate, None)
    journal.commit()


def journalled(run, debates):
    with open_journal(run) as journal:
        write_to(journal, *debates)
    return run
