# DSPy's SIMBA: sets a seed's best sample against its worst, and adds a rule or a demonstration.
name: simba
demonstrations: 3  # the most for a seat; 0 adds rules alone
candidates: 3  # samples of each seed, and new prompts, in a step
steps: 3
batch: 8  # seeds in a step
