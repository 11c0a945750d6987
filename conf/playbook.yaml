defaults:
  - command
  - models: default
  - _self_

runs: []  # The folders of runs or sweeps. Only their train splits are read.
seat: proposer  # The seat whose mistakes the lessons are about.
teacher: small  # The model that writes the lessons. The local default writes poor ones.
lessons: 6  # The most lessons to keep, up to 20.
mistakes: 24  # How many mistakes the teacher reads.
seed: 0  # Change this to ask the teacher again.
budget:
  usd: 2
  sweep_usd: 50  # The most that all the jobs of a sweep may spend together.
out: outputs/playbooks  # The folder for the playbook.
request: |-
  A model in the seat of {seat} made these mistakes, which a program has confirmed.

  {mistakes}

  Write at most {lessons} lessons that would prevent such mistakes on new tasks. Each is one short sentence that says what to do, and names no task or answer from above. Reply with only a list, each line starting with "- ".
