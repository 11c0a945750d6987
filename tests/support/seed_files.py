from importlib.resources import files

import msgspec
import yaml

from sparring.tasks import Task, read_seeds


def task(name, columns=None, **settings):
    """The task of conf/task/NAME.yaml, with some settings changed."""
    values = yaml.safe_load((files("sparring.conf") / "task" / f"{name}.yaml").read_text()) | settings
    if columns:
        values["columns"] |= columns
    return msgspec.convert(values, Task)


def read(path, content=None, validate=None, **settings):
    """The seeds of a file, after writing `content` to it."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_seeds(task("file", path=str(path), **settings), 0, validate))
