"""What a student gains from our data, against best-of-n at equal tokens. See docs/measurements.md."""
