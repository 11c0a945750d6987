defaults:
  - command
  - _self_

runs: []  # the folder of one run or export
hub:
  repo: null  # ORG/NAME
  branch: null  # made from main if it does not exist; null is main
  tag: null  # a name for this version, which is never moved to other data
  public: false  # a new repository is private, and a public one is refused, unless this is true
  overwrite: false  # also replace a card or shards in the repository that no earlier push is known to have put there
