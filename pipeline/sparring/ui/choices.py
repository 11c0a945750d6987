"""The Try page's form. A tab has one `TryForm`: each field starts from it and is read back into it."""

import os
import random
from typing import get_args

import streamlit as st
from msgspec.structs import replace

from sparring.api.config import protocols
from sparring.models.providers import PROVIDERS
from sparring.records import Seed
from sparring.report.page.markup import tag
from sparring.tasks.settings import Tier
from sparring.ui.backend.advice import worded_for_the_form
from sparring.ui.backend.try_form import (
    PANELS,
    Pick,
    Server,
    TryForm,
    check_key_variable,
    saved_form,
)
from sparring.ui.backend.viewer import Viewer
from sparring.ui.chat import task_of
from sparring.ui.fields import field
from sparring.ui.markup import notice, problems_shown, put

_SOURCES = {
    "typed": "Type a question",
    **{tier: f"{tier.title()} puzzle" for tier in get_args(Tier)},
    "open": "Open question",
}
_KINDS = sorted(  # the user's own servers come first
    (name for name, provider in PROVIDERS.items() if provider.dialect != "local"),
    key=lambda name: PROVIDERS[name].price_list is not None,
)
_USUAL = {"proposer": "The small local model", "critic": "Follows the proposer", "judge": "The critic's model"}
_DRAWS = 100_000


def chosen_form(viewer: Viewer) -> TryForm:
    """Draws every field that it can, and only then raises for a mistake in one."""
    state = st.session_state
    if "form" not in state:
        state.form = saved_form()
    before = replace(state.form, attempts=saved_form().attempts)  # those are the viewer's, and no field
    form = _question(before)
    with st.sidebar:
        form = _protocol(form)
        seats = st.container()
        with st.expander("Server", expanded=form.server is not None):
            form = _server(form)
        with st.expander("Limits"):
            form = state.form = _limits(form)
        with seats:
            form = state.form = _seats(form, list(viewer.settings.models))
    if form != before:  # a tab that is only drawn again must not undo what another has saved
        viewer.remember(form)
    form.check()
    if form.server:
        replace(form, addresses={form.server: state[f"address-{form.server}"].strip()}).check()
        check_key_variable(state[f"key-{form.on_screen().server}"].strip())
    return form


def _question(form: TryForm) -> TryForm:
    source = st.segmented_control(
        "Question",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        required=True,
        key=field("source", form.source),
        label_visibility="collapsed",
    )
    form = replace(form, source=source or form.source)
    if form.source == "typed":
        asked, gold = st.columns([3, 1])
        question = asked.text_area("Question", key=field("question", form.question), height=96)
        answer = gold.text_input("Gold answer, if any", key=field("answer", form.answer))
        return replace(form, question=question, answer=answer)
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = st.container()
        if st.button("Draw another", key="another", icon=":material/casino:"):
            form = replace(form, draw=random.randrange(_DRAWS))
        with shown:
            put(task_of(Seed("", form.prompt())))
    return form


def _protocol(form: TryForm) -> TryForm:
    known = {name: purpose for name, purpose in protocols().items() if name != "custom"}
    usual = form.protocol if form.protocol in known else TryForm().protocol
    name = st.selectbox("Protocol", list(known), key=field("protocol", usual))
    put(tag("div.faint.hint", known[name]))
    if name not in PANELS:
        return replace(form, protocol=name)
    rules, (setting, _, most) = TryForm(protocol=name).rules(), PANELS[name]
    roster, usual_panel = getattr(rules, "roster", None), getattr(rules, setting)
    panel = form.panels.get(name, usual_panel)
    panel = st.multiselect(
        setting.title(),
        list(dict.fromkeys([*(roster or usual_panel), *panel])),
        key=field(setting, panel),
        max_selections=most,
        accept_new_options=roster is None,
    )
    return replace(form, protocol=name, panels=form.panels | {name: panel})


def _server(form: TryForm) -> TryForm:
    kind = st.selectbox(
        "Kind",
        ["", *_KINDS],
        format_func=lambda kind: kind or "None: the configured models",
        key=field("server", form.server if form.server in _KINDS else ""),
    )
    form = replace(form, server=kind or None)
    if not kind:
        return form
    key = field(f"address-{kind}", form.on_screen().address)
    address = st.text_input("Address", key=key, placeholder=_usual_address(kind)).strip()
    with problems_shown(), worded_for_the_form():  # a wrong one may hold a key, and stays out of the form
        replace(form, addresses={kind: address}).check()
        form = replace(form, addresses=form.addresses | {kind: address})
    place = form.on_screen().server
    server = _server_fields(place, form.server_of(form.on_screen()))
    form = _with_server(form, server)
    if PROVIDERS[kind].cloud:
        put(tag("div.faint.hint", f"Type a model's name as {kind}/NAME in a seat's box."))
    elif st.button("Find its models", key="discover", width="stretch") and address == form.on_screen().address:
        with problems_shown(), worded_for_the_form():
            served = form.discover()
            notice(f"Models found: {len(served)}", "good" if served else "warn")
            form = _with_server(form, replace(server, served=served))
    return form


def _server_fields(place: str, server: Server) -> Server:
    def price(label: str, name: str) -> float | None:
        key = field(f"{name}-{place}", getattr(server, name))
        return st.number_input(label, min_value=0.0, value=None, key=key, placeholder="Listed, or free")

    name = st.text_input("Key variable", key=field(f"key-{place}", server.key_env), placeholder="If it wants a key")
    return replace(
        server,
        key_env=name.strip() if name.strip() in os.environ else "",
        input_usd=price("Price of a million input tokens", "input_usd"),
        output_usd=price("Price of a million output tokens", "output_usd"),
    )


def _with_server(form: TryForm, server: Server) -> TryForm:
    servers = form.servers | {form.on_screen().server: server}
    return replace(form, servers={place: each for place, each in servers.items() if each != Server()})


def _usual_address(kind: str) -> str:
    provider = PROVIDERS[kind]
    if provider.cloud:
        return f"Found from {provider.cloud.variables[0]}"
    return f"As in {provider.base_url_env}" if os.environ.get(provider.base_url_env or "") else provider.base_url


def _seats(form: TryForm, aliases: list[str]) -> TryForm:
    boxes = st.container()
    form = replace(form, marked=st.toggle("The judge marks the answer", key=field("marked", form.marked)))
    shown = form.on_screen()
    moved = (pick.model for pick in form.picks().values() if pick.kind == shown.kind)
    offered = [*(str(Pick(model, shown.address)) for model in (*form.server_of(shown).served, *moved)), *aliases]
    with boxes:
        models = {
            part: _model(form, part.title(), part, form.models.get(part, ""), _USUAL[part], offered)
            for part in form.parts()
        }
    seats = {}
    if own := form.own_seats():
        with st.expander("A model for each seat"):
            for seat in own:  # `TryForm.rules` has made sure that these names are plain
                usual = f"The {form.rules().roles()[seat].plays}'s model"
                seats[seat] = _model(form, f"`{seat}`", f"seat-{seat}", form.seats.get(seat, ""), usual, offered)
    form = replace(form, models=_given(form.models | models), seats=_given(form.seats | seats))
    for pick in filter(form.is_missing, dict.fromkeys(form.picks().values())):
        fix = f"Get it with `ollama pull {pick.model.partition('/')[2]}`" if pick.kind == "ollama" else "Check its name"
        notice(f"The server did not list {pick.model}. {fix}.", "warn")
    return form


def _model(form: TryForm, label: str, key: str, picked: str, usual: str, offered: list[str]) -> str:
    """The usual model is an option like any other, because Escape empties a box that may be empty."""
    now, shown = st.session_state[field(key, picked)] or "", form.on_screen()
    if now != picked and Pick.read(now) == Pick(now.strip()) and Pick(now).kind == shown.kind:
        now = str(Pick(now.strip(), shown.address))  # a typed name means the server on screen
    if st.session_state.get(key) != now:
        st.session_state[key] = now
    options = list(dict.fromkeys(["", *offered, now]))
    st.selectbox(label, options, format_func=lambda text: text or usual, key=key, accept_new_options=True)
    if (pick := Pick.read(now)).address or pick.kind == shown.kind:
        put(tag("div.faint.hint", f"At {pick.address or 'its usual address'}"))
    return now


def _given(picks: dict[str, str]) -> dict[str, str]:
    return {seat: pick for seat, pick in picks.items() if pick.strip()}


def _limits(form: TryForm) -> TryForm:
    def limit(label: str, name: str, usual: str) -> int | None:
        return st.number_input(label, min_value=1, value=None, key=field(name, getattr(form, name)), placeholder=usual)

    return replace(
        form,
        budget_usd=st.number_input("Budget, in USD", min_value=0.0, step=0.25, key=field("budget", form.budget_usd)),
        max_turns=limit("Most turns", "max_turns", "The protocol's own"),
        max_seconds=limit("Most seconds", "max_seconds", "The protocol's own"),
        max_tokens=limit("Most tokens a reply", "max_tokens", "The model's own"),
    )
