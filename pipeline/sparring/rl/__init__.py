"""Adapters from the `prompts` view and `sparring.reward` to RL frameworks."""
