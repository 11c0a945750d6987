"""One debate as it is played: its state, branches and seats."""
