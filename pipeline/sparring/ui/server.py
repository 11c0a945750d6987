"""Serves the viewer to this machine alone. Its other users can reach the address too, so a tab needs a token."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit import net_util
from streamlit.web import bootstrap

from sparring.records import SparringError
from sparring.ui.backend.viewer import Viewer

ADDRESS = "127.0.0.1"
# Given as flags, which outrank the user's own Streamlit config and environment.
_OPTIONS = {
    "server.address": ADDRESS,
    "server.allowedHosts": [ADDRESS, "localhost"],  # or a site could rebind its own name to this address
    "server.enableCORS": True,
    "server.corsAllowedOrigins": [],
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "browser.serverAddress": ADDRESS,
    "browser.gatherUsageStats": False,
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "logger.enableRich": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": False,
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a whole collection after each click, over an index of a large run
    "theme.baseFontSize": 15,
    "theme.light.primaryColor": "#4f46e5",
    "theme.dark.primaryColor": "#7c83f7",
}

viewer: Viewer  # for `app`, which Streamlit runs as a script
_TOKEN = secrets.token_urlsafe(16)


def serve(shared: Viewer, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C, which also stops a live debate."""
    global viewer
    viewer = shared
    port = _free_port(shared.settings.port)
    options = _OPTIONS | {"server.port": port}
    # Before it refuses another site's connection, Streamlit would ask a web service for this machine's address.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    bootstrap.load_config_options(options)
    announce(address_with_token(f"http://{ADDRESS}:{port}"))
    try:
        bootstrap.run(str(Path(__file__).with_name("app.py")), False, [], options)
    finally:
        shared.close()


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server((ADDRESS, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise SparringError(f"Port {wanted} is taken or not allowed. Give another as port=N, or port=0.") from error


def address_with_token(address: str) -> str:
    return f"{address}/?token={_TOKEN}"


def require_token() -> None:
    if not secrets.compare_digest(st.query_params.get("token", "").encode(), _TOKEN.encode()):
        raise SparringError("This tab lacks the viewer's token. Open the address that `sparring view` printed.")
