# DSPy's MIPROv2: a Bayesian search over instructions and sets of demonstrations.
name: mipro
demonstrations: 3  # The most demonstrations for each seat. 0 tunes only the instructions.
candidates: 4  # How many instructions, and how many sets of demonstrations, to propose for each seat.
trials: 8  # How many combinations to try, each on half of the tuning seeds.
