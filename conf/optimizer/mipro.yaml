# DSPy's MIPROv2: a Bayesian search over instructions and sets of demonstrations.
name: mipro
demonstrations: 3  # the most for a seat; 0 tunes instructions alone
candidates: 4  # instructions, and sets of demonstrations, for each seat
trials: 8  # combinations to try, each on half of the tuning seeds
