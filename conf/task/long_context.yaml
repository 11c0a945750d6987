# Counting and lookup in a generated ledger, for a seat that explores it by code. See docs/programs.md.
name: long_context
lines: 10000  # of each seed's ledger, about 60 characters each
count: 20  # how many seeds
sense: false  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
checker_timeout_s: 10  # how long it may take over one answer
