defaults:
  - command
  - _self_

runs: []  # folders of runs, or of sweeps
out: null  # the folder for report.html; null is the one folder given, or else one under outputs/ named after the runs
