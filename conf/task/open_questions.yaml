# Generated questions that people disagree about. They have no checker. See docs/seeds.md.
name: open_questions
count: null  # How many seeds to generate. null lets the command choose.
sense: false  # Whether an answer must also pass the sense gate.
checker: null  # Your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION.
checker_timeout_s: 10  # How many seconds a check may take over one answer.
