# Generated questions that people disagree about. They have no checker. See docs/seeds.md.
name: open_questions
count: null  # how many seeds; null leaves it to the command
sense: false  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
checker_timeout_s: 10  # how long it may take over one answer
