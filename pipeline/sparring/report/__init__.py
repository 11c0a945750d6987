"""Statistics over transcripts."""
