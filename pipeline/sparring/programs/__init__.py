"""DSPy programs that take a seat. `settings`, `stage`, `threads` and `toolbox` do not load DSPy."""
