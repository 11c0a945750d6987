defaults:
  - command
  - task: file
  - _self_

out: null  # the JSONL file of verdicts; null is outputs/NAME.checked.jsonl, after the seed file
