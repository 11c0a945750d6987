"""Buying one reply: budget, pacing, retries and batches."""
