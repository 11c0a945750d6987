from importlib.util import find_spec

from sparring.records.errors import SparringError


def require(module: str, extra: str) -> None:
    """Refuse, with the line that installs it, when an optional library is missing."""
    if find_spec(module) is None:
        raise SparringError(f"This needs {module}. Install it from sparring's checkout: pip install '.[{extra}]'")
