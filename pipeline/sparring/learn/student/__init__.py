"""Training a student on a dataset, and scoring it."""
