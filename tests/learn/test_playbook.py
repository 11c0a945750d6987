import re
from pathlib import Path

import pytest

from sparring.api.config import compose
from sparring.api.playbook import distil
from sparring.curate.formats import read_rows
from sparring.learn.playbook import PlaybookSettings, listed_lessons, read_playbook
from sparring.records import SparringError
from tests.support.rig import APPROVAL, RIGHT, WRONG, answer, is_critic, right_at_once

LESSONS = "Here they are:\n- Use the word {task} asks for.\n2. Read it back.\n- One more."


def lessons_from(rig, *overrides):
    settings = compose("playbook", [f"runs=[{rig.out}]", "teacher=claude", *overrides], PlaybookSettings)
    return distil(settings, rig.listener)


def test_lessons_come_from_the_train_split_and_reach_the_seat(rig):
    rig.seeds(20)
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else answer(WRONG)
    rig.run("protocol.max_turns=2", "dataset.splits.test=0.4")
    train = {row["seed_id"] for rows in read_rows(rig.out / "dataset", "prompts", "train") for row in rows}
    rig.script(LESSONS)
    playbook = lessons_from(rig, "seat=critic", "lessons=2")
    request = rig.calls[-1].messages[0][1]
    assert {f"s{number}" for number in re.findall(r"Task (\d+)", request)} == train and 5 < len(train) < 20
    assert f"It approved: {WRONG}\nThe checker found:" in request
    assert playbook.lessons == read_playbook(playbook.path) == ("Use the word {task} asks for.", "Read it back.")

    playbook.path.write_text(playbook.path.read_text() + "My own lesson.\n")
    calls = len(rig.calls)
    assert lessons_from(rig, "seat=critic", "lessons=2").path == playbook.path and len(rig.calls) == calls

    rig.server.respond = right_at_once
    rig.run(f"playbooks.critic={playbook.path}", "out=second", "task.count=1")
    proposer, critic = rig.calls[calls:]
    assert critic.system.endswith("- Use the word {task} asks for.\n- Read it back.\n- My own lesson.")
    assert "lesson" not in proposer.system.lower()
    playbook.path.write_text("Another lesson.")
    with pytest.raises(SparringError, match=r"playbooks\.critic"):
        rig.run(f"playbooks.critic={playbook.path}", "out=second")


def test_a_run_with_no_mistakes_or_a_teacher_with_no_list_gives_no_file(rig):
    rig.seeds(4)
    rig.server.respond = lambda call: (
        APPROVAL if is_critic(call) else answer(RIGHT if "Task 0" in str(call.messages) else WRONG)
    )
    rig.run("protocol.max_turns=2")
    with pytest.raises(SparringError, match="nothing to learn"):
        lessons_from(rig, "seat=judge")
    rig.script("I have nothing to add.")
    with pytest.raises(SparringError, match="no list of lessons"):
        lessons_from(rig)
    with pytest.raises(SparringError, match=r"budget\.usd"):
        lessons_from(rig, "seed=1", "budget.usd=0.0001")
    assert not list(Path("outputs/playbooks").glob("*.txt"))


def test_a_lesson_that_was_cut_off_is_left_out():
    assert listed_lessons("- Count.\n- Never say th", whole=False) == ("Count.",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_playbook_reads_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("# A note\r\n\r\n- Say café. \r\n* Count.\r\nCount.".encode(encoding))
    assert read_playbook(tmp_path / "a.txt") == ("Say café.", "Count.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing", "has 0 lessons"),
        (b"\n".join(b"L%d" % n for n in range(21)), "has 21"),
        (b"x" * 301, "longer"),
        (b"\xff", "UTF-8"),
    ],
)
def test_a_playbook_is_bounded(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(SparringError, match=message):
        read_playbook(tmp_path / "a.txt")
