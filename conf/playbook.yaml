defaults:
  - command
  - models: default
  - _self_

runs: []  # folders of runs or sweeps; only their train splits are read
seat: proposer  # whose mistakes to learn from
teacher: small  # the model that writes the lessons
lessons: 6  # the most to keep, up to 20
mistakes: 24  # how many the teacher reads
seed: 0  # another asks the teacher afresh
budget:
  usd: 2
  sweep_usd: 50  # over all the jobs of a sweep
out: outputs/playbooks  # a folder
request: |-
  A model in the seat of {seat} made these mistakes, which a program has confirmed.

  {mistakes}

  Write at most {lessons} lessons that would prevent such mistakes on new tasks. Each is one short sentence that says what to do, and names no task or answer from above. Reply with only a list, each line starting with "- ".
