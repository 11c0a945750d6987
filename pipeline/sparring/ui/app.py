"""The script that Streamlit runs again at every click."""

from sparring.ui import frame, server

frame.show(server.viewer)
