class SparringError(Exception):
    """Something the user can fix. The message names the thing, the cause and the next step."""
