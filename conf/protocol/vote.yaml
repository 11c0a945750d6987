# Several models answer, and the commonest answer wins. See docs/protocols.md.
name: vote
max_turns: 32  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
voters: 3  # seats voter1, voter2, ...; they take the proposer's and the critic's model in turn
rounds: 0  # of revising after reading each other
