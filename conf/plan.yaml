# A plan takes the settings of the run that it is for.
defaults:
  - run
