defaults:
  - command
  - dataset: default
  - _self_

runs: []  # folders of runs, or of sweeps
out: null  # the dataset goes in out/dataset; null names a folder under outputs/ after the runs
recheck: false  # regrade every turn with today's checker, and list the labels that changed
checker: null  # your own checker, in place of the one that each run had; one that you have never named is not run
check_kinds: []  # your own kinds of check, in the same way
format: null  # also write JSONL: openai, sharegpt, or a list of both

dataset:
  format: ${format}
