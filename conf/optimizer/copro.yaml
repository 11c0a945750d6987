# DSPy's COPRO: rewrites one seat's instruction at a time, from the scores of the earlier ones.
name: copro
candidates: 3  # instructions for each seat in a step, each tried on all the tuning seeds
steps: 2
