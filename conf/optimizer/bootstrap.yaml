# DSPy's BootstrapFewShot: verified replies and correct verdicts become demonstrations.
name: bootstrap
demonstrations: 4  # the most for a seat
