# Several models answer, and the commonest answer wins. See docs/protocols.md.
name: vote
max_turns: 32  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
# How many seats vote. They are voter1, voter2 and so on, and use the proposer's and the critic's models in turn.
voters: 3
rounds: 0  # How many times the voters may revise after reading each other's answers.
