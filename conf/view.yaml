defaults:
  - command
  - models: default
  - _self_

runs: [outputs]  # The folders to look in for runs and sweeps.
port: 8501  # The port on 127.0.0.1. 0 takes any free one.
