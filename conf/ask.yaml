# sparring ask "QUESTION" key=value ... takes the settings of a run. See docs/view.md.
defaults:
  - run
  - _self_

answer: null  # The gold answer, which no model is shown.
checks: []  # Constraints on the answer, as in checks='[{kind:word_count,max:8}]'.
