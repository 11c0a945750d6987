"""Composes the config into typed settings and runs whole jobs."""
