"""What surrounds both pages."""

from pathlib import Path

import streamlit as st

from sparring.report.page.markup import tag
from sparring.ui import browse, trying
from sparring.ui.backend.viewer import Viewer
from sparring.ui.fields import begin_page
from sparring.ui.markup import problems_shown, put
from sparring.ui.server import require_token

_PAGES = {"Browse": browse.show, "Try": trying.show}


def show(viewer: Viewer) -> None:
    st.set_page_config(page_title="sparring", page_icon="🥊", layout="wide", initial_sidebar_state=310)
    begin_page()
    st.html(Path(__file__).with_name("style.css"))
    with st.sidebar:
        put(tag("div.brand", "sparring"))
        page = st.segmented_control(
            "Page",
            list(_PAGES),
            default="Browse",
            required=True,
            key="page",
            bind="query-params",
            label_visibility="collapsed",
            width="stretch",
        )
    with problems_shown():
        require_token()
        _PAGES[page](viewer)
