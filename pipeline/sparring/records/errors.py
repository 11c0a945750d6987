from sparring.records.secrets import redacted_error


class SparringError(Exception):
    """Something the user can fix. The message names the thing, the cause and the next step."""

    def __init__(self, message: str) -> None:
        super().__init__(redacted_error(message))  # it may quote the user's code or a library
