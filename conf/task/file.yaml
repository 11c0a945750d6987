# Your own seeds. See docs/seeds.md.
name: file
path: ???  # a .jsonl, .json, .csv, .tsv, .parquet, .xlsx, .txt or .gz file, a saved dataset, a glob, or a list
encoding: utf-8-sig  # of a text file; this is UTF-8, with or without a byte-order mark
sheet: null  # of a workbook; null finds the one with a prompt column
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
files_in: null  # the folder inside which rows may name images and context files; null is the seed file's own
count: null  # how many rows, from the top; null is all
sense: false  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
check_kinds: []  # your own kinds of check, each FILE.py:FUNCTION, which a seed names by FUNCTION alone
checker_timeout_s: 10  # how long it may take over one answer
