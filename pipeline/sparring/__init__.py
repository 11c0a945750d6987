"""Cross-model debates, verified by checkers, written as training data."""
