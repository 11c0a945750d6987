# Generated sentences under constraints. See docs/seeds.md.
name: sentences
difficulty: null  # easy, medium, hard, expert or auto; null is easy for local models and auto for hosted ones
kinds: null  # only these kinds of check, such as [word_ladder]; null is all that suit the difficulty
count: null  # how many seeds; null leaves it to the command
sense: true  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
checker_timeout_s: 10  # how long it may take over one answer
