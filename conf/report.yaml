defaults:
  - command
  - _self_

runs: []  # The folders of the runs or sweeps to compare.
out: null  # The folder for report.html. By default it is the one folder in `runs`, or else a new one under outputs/.
