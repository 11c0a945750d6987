# Your own seeds. See docs/seeds.md.
name: file
path: ???  # a .jsonl, .json, .csv, .tsv, .parquet, .xlsx or .txt file
encoding: utf-8-sig  # of a text file; this is UTF-8, with or without a byte-order mark
sheet: null  # of a workbook; null finds the one with a prompt column
columns:  # your name for each column; null finds the usual one, and '' uses none
  prompt: null  # usually `prompt` or `question`
  id: null
  answer: null  # the gold answer
  checks: null
  system: null
  response: null  # what `sparring check` grades
  images: null  # usually `images` or `image`
  context_file: null  # names a text file that becomes the seed's `context`
files_in: null  # the folder inside which rows may name images and context files; null is the seed file's own
count: null  # how many rows, from the top; null is all
sense: false  # whether an answer must also pass the sense gate
checker: null  # your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION
checker_timeout_s: 10  # how long it may take over one answer
