"""Gives a widget its value again after it was out of sight.

The browser forgets it at once, but Streamlit only when a page has been drawn to its end. Between two quick clicks the
widget would come back empty, and that would count as the user's change.
"""

import streamlit as st


def begin_page() -> None:
    st.session_state.update(drawn_before=st.session_state.get("drawn", set()), drawn=set())


def field(key: str, value: object) -> str:
    """`value` is for a widget that Streamlit has forgotten. Returns the key."""
    state = st.session_state
    if key not in state or key not in state.drawn_before:
        state[key] = state.get(key, value)
    state.drawn.add(key)
    return key
