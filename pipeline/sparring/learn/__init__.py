"""Tunes the seats' prompts, and trains students."""
