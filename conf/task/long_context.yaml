# Counting and lookup in a generated ledger, for a seat that explores it by code. See docs/programs.md.
name: long_context
lines: 10000  # How many lines each seed's ledger has. A line is about 60 characters.
count: 20  # How many seeds to generate.
sense: false  # Whether an answer must also pass the sense gate.
checker: null  # Your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION.
checker_timeout_s: 10  # How many seconds a check may take over one answer.
