defaults:
  - command
  - models: default
  - _self_

runs: [outputs]  # folders of runs, of sweeps, or that hold either
port: 8501  # on 127.0.0.1; 0 takes any free one
