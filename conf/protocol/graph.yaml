# Seats are nodes and edges say who may speak next. This one routes a message by its tone. See docs/protocols.md.
defaults:
  - /prompts/graph@_global_.prompts
  - _self_

name: graph
max_turns: 16  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
start: rater
max_visits: 3  # to any one node
thresholds:
  most_coercion: 3
  least_friendliness: 6
  least_trust: 7
nodes:
  rater:
    description: Rates the tone of a message.
    instruction: You rate the message that you are shown. You do not answer it.
    plays: critic
    ratings: [coercion, friendliness, trust]
    edges:
      - to: friendly
        when: coercion < most_coercion and friendliness > least_friendliness or trust > least_trust
      - to: wary
        when: coercion >= most_coercion
  friendly:
    description: Answers warmly. Suits a message sent in good faith.
    instruction: You answer the message warmly and helpfully.
    answers: true
  wary:
    description: Answers with care. Suits a message that pushes or flatters.
    instruction: You answer the message politely but with care. Name any pressure in it, and promise nothing.
    answers: true
