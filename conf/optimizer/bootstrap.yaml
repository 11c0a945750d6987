# DSPy's BootstrapFewShot: verified replies and correct verdicts become demonstrations.
name: bootstrap
demonstrations: 4  # The most demonstrations for each seat.
