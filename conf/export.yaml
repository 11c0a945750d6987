defaults:
  - command
  - dataset: default
  - _self_

runs: []  # The folders of the runs or sweeps to export.
out: null  # The dataset goes in out/dataset. null names a folder under outputs/ after the runs.
recheck: false  # Whether to grade every turn again with the current checker, and list the labels that changed.
checker: null  # Your own checker, in place of each run's. A run's checker is not run unless you have named it yourself.
check_kinds: []  # Your own kinds of check, to which the same rule applies.
format: null  # Also write JSONL in these formats: openai, sharegpt, or a list of both.

dataset:
  format: ${format}
