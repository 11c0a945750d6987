"""DSPy programs that take a seat. `host`, `settings` and `toolbox` do not load DSPy."""
