"""Runs debates: scheduling, journal, budget."""
