"""Hydra configuration, shipped as `sparring.conf`."""
