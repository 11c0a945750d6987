"""Statistics over transcripts, and the report that shows them."""
