"""The web viewer, on Streamlit. Streamlit reads most labels as Markdown, so stored text goes through `markup` only."""
