defaults:
  - command
  - task: file
  - _self_

out: null  # The JSONL file for the verdicts. null writes outputs/NAME.checked.jsonl, named after the seed file.
