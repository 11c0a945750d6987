# sparring ask "QUESTION" key=value ... takes the settings of a run. See docs/view.md.
defaults:
  - run
  - _self_

answer: null  # a gold answer, which no debater sees
checks: []  # constraints on the answer, as in checks='[{kind:word_count,max:8}]'
