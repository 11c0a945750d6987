"""A run's folder: its settings and identity, and how it is found, opened and written."""
