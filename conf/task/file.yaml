# Your own seeds. See docs/seeds.md.
name: file
path: ???  # A .jsonl, .json, .csv, .tsv, .parquet, .xlsx, .txt or .gz file, a saved dataset, a glob, or a list of them.
encoding: utf-8-sig  # The encoding of a text file. This one is UTF-8, with or without a byte-order mark.
sheet: null  # The sheet of a workbook. null finds the one with a prompt column.
columns:  # Your name or dotted path for each column. null looks for the usual names, and '' uses no column.
  prompt: null  # The task. It is usually `prompt` or `question`.
  passage: null  # Text that goes before the question.
  input: null  # Text that goes after the question.
  options: null  # The options of a multiple-choice question.
  tests: null  # Python tests for the answer's code.
  id: null
  answer: null  # The gold answer.
  checks: null
  system: null
  response: null  # The reply that `sparring check` grades.
  images: null  # The seed's images. It is usually `images` or `image`.
  context_file: null  # The path of a text file that becomes the seed's `context`.
template: null  # A Jinja template that builds the prompt from a row.
# How the gold answer is written, if the rows leave doubt: label, index_from_0, index_from_1, text or aliases.
answer_as: null
answer_kind: null  # How to compare with the gold answer: number, maths, choice or short_text. null infers it.
ignore: []  # Columns that look like part of the task or its gold answer, but are not.
skip_unusable: false  # Whether to skip rows that cannot be debated or graded. Otherwise they stop the run.
shuffle: false  # true shuffles the rows by the run's `seed`, and a number shuffles them by that number.
files_in: null  # Rows may name images and context files only inside this folder. By default it is the seed file's.
count: null  # How many rows to take, from the top. null takes them all.
sense: false  # Whether an answer must also pass the sense gate.
checker: null  # Your own checker, as FILE.py:FUNCTION or MODULE:FUNCTION.
check_kinds: []  # Your own kinds of check, each as FILE.py:FUNCTION. A seed names one by FUNCTION alone.
checker_timeout_s: 10  # How many seconds a check may take over one answer.
