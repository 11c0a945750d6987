"""The Try page's form. It starts from the saved choices, and each change is saved."""

import os
import random
from typing import get_args

import streamlit as st
from msgspec.structs import replace

from sparring.api.config import protocols
from sparring.models.providers import PROVIDERS
from sparring.protocols import Rules
from sparring.records import Seed
from sparring.report.page.markup import tag
from sparring.ui.backend.try_form import PANELS, Server, Source, TryForm, saved_form
from sparring.ui.backend.viewer import Viewer, question_of, rules_of
from sparring.ui.chat import task_of
from sparring.ui.markup import notice, problems_shown, put

_SOURCES: dict[Source, str] = {
    "typed": "Type a question",
    "easy": "Easy puzzle",
    "medium": "Medium puzzle",
    "hard": "Hard puzzle",
    "open": "Open question",
}
_USUAL = {"proposer": "The small local model", "critic": "Follows the proposer", "judge": "The critic's model"}
_DRAWS = 100_000


def chosen_form(viewer: Viewer) -> TryForm:
    state = st.session_state
    if "source" not in state:  # a new tab, or back from Browse
        state.saved = saved_form()
        state.draw, state.served = state.saved.draw, state.saved.served
    saved: TryForm = state.saved
    form = _question(saved)
    with st.sidebar:
        form = _protocol(form)
        seats = st.container()
        with st.expander("Server", expanded=saved.server is not None):
            form = _server(form)
        with st.expander("Limits"):
            form = _limits(form)
        with seats, problems_shown():
            form = _seats(form, rules_of(*form.rules()), [*form.served, *viewer.settings.models])
    viewer.remember(form)
    return form


def _question(form: TryForm) -> TryForm:
    source = st.segmented_control(
        "Question",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        default=form.source,
        required=True,
        key="source",
        label_visibility="collapsed",
    )
    form = replace(form, source=source, draw=st.session_state.draw)
    if source == "typed":
        asked, gold = st.columns([3, 1])
        question = asked.text_area("Question", form.question, key="question", height=96, persist_state="page")
        answer = gold.text_input("Gold answer, if any", form.answer, key="answer", persist_state="page")
        return replace(form, question=question, answer=answer)
    with st.container(horizontal=True, vertical_alignment="center"):
        put(task_of(Seed("", question_of(form))))
        st.button("Draw another", key="another", icon=":material/casino:", on_click=_draw)
    return form


def _draw() -> None:
    st.session_state.draw = random.randrange(_DRAWS)


def _protocol(form: TryForm) -> TryForm:
    known = {name: purpose for name, purpose in protocols().items() if name != "custom"}
    usual = form.protocol if form.protocol in known else TryForm().protocol
    name = st.selectbox("Protocol", list(known), index=list(known).index(usual), key="protocol")
    put(tag("div.faint.hint", known[name]))
    if name not in PANELS:
        return replace(form, protocol=name)
    rules = rules_of(f"protocol={name}")
    roster, panel = getattr(rules, "roster", None), form.panels.get(name) or getattr(rules, PANELS[name])
    options = list(dict.fromkeys([*(roster or getattr(rules, PANELS[name])), *panel]))
    panel = st.multiselect(PANELS[name].title(), options, panel, key=PANELS[name], accept_new_options=roster is None)
    return replace(form, protocol=name, panels=form.panels | {name: panel})


def _server(form: TryForm) -> TryForm:
    servers = get_args(Server)
    server = st.selectbox(
        "Kind",
        servers,
        index=servers.index(form.server) if form.server else None,
        key="server",
        placeholder="None: the configured models",
        on_change=_forget_served,
    )
    if server is None:
        return replace(form, server=None, address="", served=[])
    address = st.text_input(
        "Address",
        form.address if server == form.server else "",
        key=f"address-{server}",
        placeholder=_usual_address(server),
        on_change=_forget_served,
    )
    form = replace(form, server=server, address=address.strip())
    if st.button("Find its models", key="discover", width="stretch"):
        _forget_served()
        with problems_shown():
            st.session_state.served = form.discover()
            notice(f"Models found: {len(st.session_state.served)}", "good" if st.session_state.served else "warn")
    return replace(form, served=st.session_state.served)


def _usual_address(server: Server) -> str:
    provider = PROVIDERS[server]
    return f"As in {provider.base_url_env}" if os.environ.get(provider.base_url_env or "") else provider.base_url


def _forget_served() -> None:
    st.session_state.served = []


def _seats(form: TryForm, rules: Rules, offered: list[str]) -> TryForm:
    roles = rules.roles()
    parts = {role.plays for role in roles.values()}
    boxes = st.container()
    marked = st.toggle("The judge marks the answer", form.marked, key="marked")
    if marked or form.source == "open":
        parts.add("judge")
    with boxes:
        models = {
            part: _model(part.title(), part, form.models.get(part), usual, offered)
            for part, usual in _USUAL.items()
            if part in parts or part == "proposer" or (part == "critic" and "judge" in parts)
        }
    seats = {}
    if own := [seat for seat in roles if seat not in _USUAL]:
        with st.expander("A model for each seat"):
            for seat in own:  # `TryForm.rules` has made sure that these names are plain
                usual = f"The {roles[seat].plays}'s model"
                seats[seat] = _model(f"`{seat}`", f"seat-{seat}", form.seats.get(seat), usual, offered)
    form = replace(form, marked=marked, models=_given(models), seats=_given(seats))
    for model in filter(form.is_missing, dict.fromkeys([*form.models.values(), *form.seats.values()])):
        fix = f"Get it with `ollama pull {model.partition('/')[2]}`" if form.server == "ollama" else "Check its name"
        notice(f"The server did not list {model}. {fix}.", "warn")
    return form


def _model(label: str, key: str, saved: str | None, usual: str, offered: list[str]) -> str | None:
    options = list(dict.fromkeys(filter(None, [*offered, saved])))
    if key not in st.session_state:
        st.session_state[key] = saved
    return st.selectbox(
        label, options, index=None, key=key, placeholder=usual, accept_new_options=True, persist_state="page"
    )


def _given(models: dict[str, str | None]) -> dict[str, str]:
    return {seat: model.strip() for seat, model in models.items() if model}


def _limits(form: TryForm) -> TryForm:
    def limit(label: str, name: str, usual: str) -> int | None:
        if name not in st.session_state:
            st.session_state[name] = getattr(form, name)
        return st.number_input(label, min_value=1, value=None, key=name, placeholder=usual)

    return replace(
        form,
        budget_usd=st.number_input("Budget, in USD", min_value=0.0, value=form.budget_usd, step=0.25, key="budget"),
        max_turns=limit("Most turns", "max_turns", "The protocol's own"),
        max_seconds=limit("Most seconds", "max_seconds", "The protocol's own"),
        max_tokens=limit("Most tokens a reply", "max_tokens", "The model's own"),
    )
