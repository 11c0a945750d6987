"""Many runs from one command: which they are, where each lives, and how they share one budget."""
