"""Tunes the seats' prompts: DSPy's optimisers search, and the engine plays every candidate's debates."""
