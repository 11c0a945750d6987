"""Every user of a machine can reach its loopback address. Only whoever started the viewer may read or spend."""

import secrets

import streamlit as st

from sparring.records import SparringError

_TOKEN = secrets.token_urlsafe(16)


def address_with_token(address: str) -> str:
    return f"{address}/?token={_TOKEN}"


def require_token() -> None:
    if not secrets.compare_digest(st.query_params.get("token", "").encode(), _TOKEN.encode()):
        raise SparringError("This tab lacks the viewer's token. Open the address that `sparring view` printed.")
