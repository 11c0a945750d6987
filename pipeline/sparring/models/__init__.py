"""One small interface over hosted, self-hosted and local models."""
