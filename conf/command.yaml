# Shared by every command. Hydra writes no folder or log of its own: it would overwrite them before a job could refuse.
defaults:
  - override /hydra/job_logging: none
  - override /hydra/hydra_logging: none
  - _self_

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: .
    subdir: .
  job:
    chdir: false
