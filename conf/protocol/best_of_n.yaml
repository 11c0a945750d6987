# The proposer tries afresh until an answer passes. protocol.wrap=NAME makes each sample a whole debate. See docs/protocols.md.
name: best_of_n
max_turns: 64  # The most model replies in one debate, including summaries and the judge's marks.
max_seconds: null  # No new turn starts once a debate has waited this long for replies.
referee: true  # Whether the checker takes part. If false, it only grades the result.
tries: 8  # The most samples to take.
threshold: 0.8  # With no checker, the model scores its own samples and stops at this score.
