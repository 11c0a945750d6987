import shutil
from pathlib import Path

from sparring.checks import grader


def test_a_verdicts_version_follows_the_grading_and_not_its_comments(tmp_path, monkeypatch):
    copy = Path(shutil.copytree(Path(grader.__file__).parent, tmp_path / "checks"))
    monkeypatch.setattr(grader, "__file__", str(copy / "grader.py"))
    source = (copy / "grader.py").read_text()

    def version_with(old, new):
        assert old in source
        (copy / "grader.py").write_text(source.replace(old, new))
        return grader._code_version.__wrapped__()

    assert (
        version_with('"""From a seed and a reply', '# A note.\n\n"""From a task and a reply') == grader._code_version()
    )
    assert version_with("_MOST_FINDINGS = 12", "_MOST_FINDINGS = 13") != grader._code_version()
