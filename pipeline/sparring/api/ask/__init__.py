"""One question as a run of its own: for `sparring ask`, `sparring.ask` and the viewer's Try page."""

from sparring.api.ask.settings import AskSettings, protocols

__all__ = ["AskSettings", "protocols"]
