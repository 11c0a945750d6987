"""The journal's SQL and its file's name stay in `engine/store/`."""

import re
from pathlib import Path

import sparring

PACKAGE = Path(sparring.__file__).parent
WITH_SCRATCH_DATABASES = ("curate/", "tasks/")


def files_with(pattern, but=()):
    names = (path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))
    outside = (name for name in names if not name.startswith(("engine/store/", *but)))
    return [name for name in outside if re.search(pattern, (PACKAGE / name).read_text())]


def test_only_the_store_writes_sql():
    sql = r"\bsqlite3\b|\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA)\b"
    assert files_with(sql, but=WITH_SCRATCH_DATABASES) == []


def test_only_the_store_reaches_the_journals_connection_or_names_its_file():
    assert files_with(r"journal\.(db|one|write|sqlite)\b") == []
