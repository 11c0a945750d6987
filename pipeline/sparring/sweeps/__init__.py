"""Many runs from one command: which they are, where each lives, and how they share a budget. Start at `run`."""
