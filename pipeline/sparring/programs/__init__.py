"""DSPy programs that take a seat. Only `settings` and `stage` can be imported without loading DSPy."""
