"""The commands: thin fronts on `sparring.api`."""
