"""One run over a Ray cluster. Each worker plays a shard of the seeds with the same engine as a lone process."""
