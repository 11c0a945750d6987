# Every command uses these. Hydra's own folder and log are off, as they would overwrite a run's before it could refuse.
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
