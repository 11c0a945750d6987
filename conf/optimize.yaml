# An optimisation takes the settings of the run that it is for. See docs/optimize.md.
defaults:
  - run
  - optimizer: bootstrap
  - _self_

tune: null  # the seats to tune, as [proposer]; null is all of them
writer: null  # the model that writes new instructions; null is the judge's, or the proposer's if the judge is small
trainset: null  # the folder of an earlier run or export, whose seeds and verified replies take the task's place
seeds:
  tuning: null  # that the optimiser sees; null is 32, or 16 for a proposer in this process
  held_out: null  # that it never sees, debated before and after; null is 48, or 16
