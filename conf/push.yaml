defaults:
  - command
  - _self_

runs: []  # The folder of one run or export.
hub:
  repo: null  # The repository, as ORG/NAME. It is created if it does not exist.
  branch: null  # The branch to commit to, which is main by default. A new branch starts from main.
  tag: null  # A name for this version. A tag is never moved to other data.
  public: false  # Whether to create a public repository, or allow an upload to one.
  overwrite: false  # Whether to replace a card or data files that an earlier push did not put there.
