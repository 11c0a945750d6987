"""A run's journal, work queue, shards and batch ledger."""
