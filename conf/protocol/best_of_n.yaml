# Fresh samples until one passes. protocol.wrap=NAME makes each sample a whole debate. See docs/protocols.md.
name: best_of_n
max_turns: 64  # most model replies in one debate
max_seconds: null  # of waiting for replies, in one debate
referee: true  # false keeps the checker out of it until afterwards
tries: 8
threshold: 0.8  # with no checker, the model scores its own samples and stops at this score
