"""One file a command, with no printing. `config` composes their settings, and `library` is the Python API."""
