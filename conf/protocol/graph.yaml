# Seats are nodes and edges say who may speak next. This one routes a message by its tone. See docs/protocols.md.
defaults:
  - /prompts/graph@_global_.prompts
  - _self_

name: graph
max_turns: 16  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
start: rater  # The node that speaks first.
max_visits: 3  # How often any one node may speak.
thresholds:  # Named numbers for the edges' conditions.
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
