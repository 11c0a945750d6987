"""The Try page: one live debate. Whatever spends acts on the form on screen, and says first what it will do."""

import streamlit as st

from sparring.api.ask import LiveQuestion
from sparring.api.run import RunResult
from sparring.models.interface import TRANSIENT
from sparring.records import Transcript
from sparring.records.wording import spaced, usd
from sparring.report.page.markup import tag
from sparring.ui.backend.advice import in_fields, worded_for_the_form
from sparring.ui.backend.try_form import TryForm
from sparring.ui.backend.viewer import Forecast, Trial, Viewer
from sparring.ui.browse import open_run
from sparring.ui.chat import badges_of, chat_of, chat_so_far
from sparring.ui.choices import chosen_form
from sparring.ui.markup import notice, problems_shown, put, tiles

_LOOK_EVERY_S, _LOOK_WHILE_IDLE_S = 0.2, 1.0
_CHAT_PIXELS = 540


def show(viewer: Viewer) -> None:
    put(tag("h2", "Try a debate"))
    form = forecast = None
    trial, is_busy = viewer.trial, viewer.is_debating
    with st.container(), problems_shown(), worded_for_the_form():  # a mistake must not hide a live debate, or its Stop
        chosen = chosen_form(viewer)
        forecast = viewer.forecast(chosen) if chosen.prompt() and not is_busy else None
        form = chosen
    _controls(viewer, form, forecast, is_busy)
    if trial and is_busy:
        st.fragment(_follow, run_every=_LOOK_EVERY_S)(trial)
        return
    if trial:
        _ending(trial)
    st.fragment(_notice_other_tabs, run_every=_LOOK_WHILE_IDLE_S)(viewer, trial)


def _controls(viewer: Viewer, form: TryForm | None, forecast: Forecast | None, is_busy: bool) -> None:
    """A button's key says what it does, so a click that was meant for other choices lands on nothing."""
    left_behind = forecast and forecast.left_behind
    with st.container():
        if left_behind:
            notice(
                f"These choices differ from those of the unfinished debate below, so it cannot go on under them. A new "
                f"debate buys every reply again. To go on from the {usd(left_behind.spent_usd)} that is spent, put the "
                "choices back: only Budget and Most tokens a reply may change.",
                "warn",
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        starts = st.button(
            "Start a new debate" if left_behind else "Start",
            key="anew" if left_behind else "start",
            type="primary",
            icon=":material/play_arrow:",
            disabled=is_busy or form is None,
        )
        st.button("Stop", key="stop", icon=":material/stop:", disabled=not is_busy, on_click=viewer.stop)
        was_debated = (viewer.trial and viewer.trial.live.transcript) or (forecast and forecast.stored.replies)
        may_repeat = bool(form and form.source == "typed" and was_debated)
        is_afresh = may_repeat and st.button("Debate it afresh", key="afresh", icon=":material/refresh:")
    with st.container():
        if form and forecast:
            again = f" Debate it afresh buys a new one, for at most {usd(form.budget_usd)}." if may_repeat else ""
            put(tag("div.faint", _foretold(forecast, form.budget_usd) + again))
        if form and (starts or is_afresh):
            with problems_shown(), worded_for_the_form():
                viewer.start(form, afresh=is_afresh)
                st.rerun()


def _foretold(forecast: Forecast, budget_usd: float) -> str:
    stored = forecast.stored
    if stored.is_final:
        return "This debate is stored, and Start shows it at no cost."
    if stored.replies or stored.spent_usd:
        return (
            f"Start goes on from {stored.replies:,} stored {'reply' if stored.replies == 1 else 'replies'}. The debate "
            f"spends at most {usd(budget_usd)} in all, of which {usd(stored.spent_usd)} is spent."
        )
    return f"This is a new debate. It spends at most {usd(budget_usd)}, and is saved as a run."


def _notice_other_tabs(viewer: Viewer, shown: Trial | None) -> None:
    if viewer.trial is not shown:
        st.rerun()


def _follow(trial: Trial) -> None:
    live = trial.live
    if live.wait(0):
        st.rerun()
    doing = "Stopping" if live.wants_to_stop else "Debating" if live.calls else "Loading the models"
    put(tag("div.faint", tag("span.pulse"), f"{doing} · {usd(live.progress.spent_usd)} spent"), _retries(live))
    with st.container(height=_CHAT_PIXELS, autoscroll=True, border=False):
        put(chat_so_far(trial.question, list(live.calls), is_over=False))


def _retries(live: LiveQuestion) -> str | None:
    failures = [
        f"{spaced(cause)} {count:,}" for cause, count in dict(live.progress.errors).items() if cause in TRANSIENT
    ]
    if not failures:
        return None
    waits = "".join(f" Waiting for {model}: {spaced(cause)}." for model, cause in dict(live.progress.waits).items())
    return tag("div.notice.warn", f"Calls that failed and are tried again: {', '.join(failures)}.{waits}")


def _ending(trial: Trial) -> None:
    live = trial.live
    if live.transcript and live.result:
        _summary(trial, live.transcript, live.result)
        put(chat_of(live.transcript))
        return
    spent = f" At most {usd(live.progress.spent_usd)} is spent." if live.progress.spent_usd else ""
    if live.was_stopped:
        notice(f"Stopped.{spent} Every whole reply is stored.", "warn")
    else:
        notice(f"{in_fields(str(live.trouble))}{spent}", "bad")
    put(chat_so_far(trial.question, live.calls, is_over=True))


def _summary(trial: Trial, debate: Transcript, result: RunResult) -> None:
    live, statistics = trial.live, result.statistics
    figures = {"turns": f"{statistics.calls:,}", "tokens": f"{statistics.tokens:,}"}
    figures["cost, paid earlier" if live.was_stored else "cost"] = usd(statistics.cost_usd)
    if result.unanswered_usd:
        figures["more at most, for calls never answered"] = usd(result.unanswered_usd)
    if statistics.decided_verdicts:
        figures["critic's verdicts right"] = f"{statistics.right_verdicts} of {statistics.decided_verdicts}"
    news = list(live.news)
    if result.dataset:
        figures["training rows"] = f"{sum(funnel.kept for funnel in result.dataset.funnel.values()):,}"
    advice = f"{'Point task.path at your own seeds, and raise' if trial.is_typed else 'Raise'} budget.usd to suit."
    if trial.lacks_a_label:
        news.append("An answer gives training rows only if there is a gold answer, or the judge marks it.")
        advice += " It has the judge mark each answer, so that there are rows."
    with st.container(border=True):
        put(
            tag("div.badges", *badges_of(debate)),
            tag("div.text.conclusion", debate.answer or "The debate ended with no answer."),
            tiles(figures),
            *(tag("div.faint", in_fields(each)) for each in news),
        )
        put(tag("div.label", "The same at scale"), tag("div.faint", advice))
        st.code(trial.command(), language=None, wrap_lines=True)
        st.button("Open in Browse", key="browse", on_click=open_run, args=(str(result.folder),))
