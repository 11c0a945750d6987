# A dataset on the Hugging Face Hub, streamed. See docs/seeds.md.
name: hub
repo: ???  # ORG/NAME, or a local folder laid out as a dataset
config: null  # null is the dataset's default
split: train
revision: null  # a branch, tag or commit; null is the latest
columns:  # your name or dotted path for each column; null finds the usual one, and '' uses none
  prompt: null  # usually `prompt` or `question`
  passage: null  # text that goes before the question
  input: null  # text that goes after it
  options: null  # of a multiple-choice question
  tests: null  # Python tests for the answer's code
  id: null
  answer: null  # the gold answer
  checks: null
  system: null
  response: null  # what `sparring check` grades
  images: null  # usually `images` or `image`
  context_file: null  # names a text file that becomes the seed's `context`
template: null  # a Jinja template that builds the prompt from a row
answer_as: null  # how the gold is written, where the rows leave doubt: label, index_from_0, index_from_1, text, aliases
answer_kind: null  # how to compare with the gold: number, maths, choice or short_text; null infers it
ignore: []  # columns that are no part of the task or its gold, whatever their names
skip_unusable: false  # whether to skip, and not refuse, rows that cannot be debated or graded
shuffle: false  # true takes the rows in an order that `seed` fixes, and a number stands in for `seed`
files_in: null  # the folder inside which rows may name images and context files; null is a local dataset's own
count: null  # how many rows, from the top; null is all
sense: false  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
check_kinds: []  # your own kinds of check, each FILE.py:FUNCTION, which a seed names by FUNCTION alone
checker_timeout_s: 10  # how long it may take over one answer
