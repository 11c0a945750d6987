"""The commands, and what they print. Each loads its API after its config is read, to answer a mistake at once."""
