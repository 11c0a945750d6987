# An optimisation takes the settings of the run that it is for. See docs/optimize.md.
defaults:
  - run
  - optimizer: bootstrap
  - _self_

tune: null  # The seats to tune, such as [proposer]. null tunes all but the judge that marks finished debates.
# The model that writes new instructions. By default it is the judge's, or the proposer's if the judge is small.
writer: null
trainset: null  # An earlier run or export, whose seeds and verified replies are used in place of the task.
seeds:
  tuning: null  # How many seeds the optimiser sees. The default is 32, or 16 for a local proposer.
  held_out: null  # How many other seeds measure the result. The default is 48, or 16 for a local proposer.
