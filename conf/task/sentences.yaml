# Generated sentences under constraints. See docs/seeds.md.
name: sentences
difficulty: null  # easy, medium, hard, expert or auto. The default is auto for a hosted proposer, and otherwise easy.
kinds: null  # Use only these kinds of check, such as [word_ladder]. null uses all that suit the difficulty.
count: null  # How many seeds to generate. null lets the command choose.
sense: true  # Whether an answer must also pass the sense gate.
checker: null  # Your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION.
checker_timeout_s: 10  # How many seconds a check may take over one answer.
