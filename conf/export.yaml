defaults:
  - command
  - dataset: default
  - _self_

runs: []  # folders of runs, or of sweeps
out: null  # the dataset goes in out/dataset; null names a folder under outputs/ after the runs
recheck: false  # regrade every turn with today's checker, and list the labels that changed
checker: null  # with recheck, your own checker to use in place of the one that each run had
format: null  # also write JSONL: openai, sharegpt, or a list of both

dataset:
  format: ${format}
