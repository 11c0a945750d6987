# DSPy's COPRO: rewrites one seat's instruction at a time, from the scores of the earlier ones.
name: copro
candidates: 3  # How many instructions to try for each seat in a step. Each is tried on all the tuning seeds.
steps: 2
