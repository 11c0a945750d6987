# DSPy's SIMBA: compares a seed's best sample with its worst, and adds a rule or a demonstration.
name: simba
demonstrations: 3  # The most demonstrations for each seat. 0 adds only rules.
candidates: 3  # How many samples of each seed, and how many new prompts, to try in a step.
steps: 3
batch: 8  # How many seeds each step uses.
