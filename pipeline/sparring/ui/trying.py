"""The Try page: one live debate."""

import random

import streamlit as st
from msgspec.structs import replace

from sparring.api.ask import LiveQuestion
from sparring.api.run import RunResult
from sparring.records import Transcript
from sparring.records.wording import usd
from sparring.report.page.markup import tag
from sparring.ui.backend.try_form import TryForm
from sparring.ui.backend.viewer import Viewer
from sparring.ui.browse import open_run
from sparring.ui.chat import badges_of, chat_of, chat_so_far
from sparring.ui.choices import chosen_form
from sparring.ui.markup import notice, problems_shown, put, tiles

_LOOK_EVERY_S = 0.2
_CHAT_PIXELS = 540
_ATTEMPTS = 100_000


def show(viewer: Viewer) -> None:
    put(tag("h2", "Try a debate"))
    form = None
    with st.container(), problems_shown():  # a mistake in the form must not hide a live debate, or its Stop
        form = chosen_form(viewer)
    controls = st.container(horizontal=True, vertical_alignment="center")
    is_busy = viewer.is_debating
    is_clicked = controls.button(
        "Start", key="start", type="primary", icon=":material/play_arrow:", disabled=is_busy or form is None
    )
    controls.button("Stop", key="stop", icon=":material/stop:", disabled=not is_busy, on_click=viewer.stop)
    if form:
        with controls:
            put(tag("span.faint", f"It spends at most {usd(form.budget_usd)}, and is saved as a run."))
    with st.container():
        if is_clicked and form:
            _start(viewer, form)
    if viewer.live is None:
        return
    if is_busy:
        st.fragment(_follow, run_every=_LOOK_EVERY_S)(viewer.live, viewer.question)
    else:
        _ending(viewer, viewer.live)


def _start(viewer: Viewer, form: TryForm) -> None:
    with problems_shown():
        viewer.start(form)
        st.rerun()


def _follow(live: LiveQuestion, question: str) -> None:
    if live.wait(0):
        st.rerun()
    doing = "Stopping" if live.wants_to_stop else "Debating" if live.calls else "Loading the models"
    put(tag("div.faint", tag("span.pulse"), f"{doing} · {usd(live.progress.spent_usd)} spent"))
    with st.container(height=_CHAT_PIXELS, autoscroll=True, border=False):
        put(chat_so_far(question, list(live.calls), is_over=False))


def _ending(viewer: Viewer, live: LiveQuestion) -> None:
    if live.transcript and live.result:
        _summary(viewer, live, live.transcript, live.result)
        put(chat_of(live.transcript))
        return
    spent = f" At most {usd(live.progress.spent_usd)} is spent." if live.progress.spent_usd else ""
    if live.was_stopped:
        notice(f"Stopped.{spent} Start goes on from the last whole reply.", "warn")
    else:
        notice(f"{live.trouble}{spent}", "bad")
    put(chat_so_far(viewer.question, live.calls, is_over=True))


def _summary(viewer: Viewer, live: LiveQuestion, debate: Transcript, result: RunResult) -> None:
    statistics = result.statistics
    figures = {"turns": f"{statistics.calls:,}", "tokens": f"{statistics.tokens:,}"}
    figures["cost, paid earlier" if live.was_stored else "cost"] = usd(statistics.cost_usd)
    if statistics.decided_verdicts:
        figures["critic's verdicts right"] = f"{statistics.right_verdicts} of {statistics.decided_verdicts}"
    if result.dataset:
        figures["training rows"] = f"{sum(funnel.kept for funnel in result.dataset.funnel.values()):,}"
    with st.container(border=True):
        put(
            tag("div.badges", *badges_of(debate)),
            tag("div.text.conclusion", debate.answer or "The debate ended with no answer."),
            tiles(figures),
            *(tag("div.faint", news) for news in live.news),
        )
        is_typed = viewer.tried.source == "typed"
        advice = "Point task.path at your own seeds, and raise" if is_typed else "Raise"
        put(tag("div.label", "The same at scale"), tag("div.faint", f"{advice} budget.usd to suit."))
        st.code(live.command, language=None, wrap_lines=True)
        with st.container(horizontal=True):
            st.button("Open in Browse", key="browse", on_click=open_run, args=(str(result.folder),))
            is_afresh = is_typed and st.button("Debate it afresh", key="afresh")
        if is_afresh:
            _start(viewer, replace(viewer.tried, attempt=random.randrange(1, _ATTEMPTS)))
