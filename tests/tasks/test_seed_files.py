"""What a run does with a user's rows before it pays for any."""

import json
import logging

import pytest

from sparring.api.check import CheckSettings
from sparring.api.config import compose
from sparring.records import SparringError
from tests.support.rig import answer

ONCE = ("protocol=best_of_n", "protocol.tries=1")
SUM = "A baker sells {} rolls in the morning and {} more after lunch. How many rolls has she sold by closing time?"


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def instructed(key, *names):
    return {"key": key, "prompt": f"Describe {key}.", "instruction_id_list": names, "kwargs": [{}] * len(names)}


def test_rows_with_instructions_that_we_lack_are_counted_then_skipped_on_request(rig, caplog):
    write(
        rig.seed_file,
        instructed("fog", "words:palindrome"),
        instructed("rain", "punctuation:no_comma"),
        instructed("snow", "punctuation:no_comma", "count:pronouns"),
    )
    with pytest.raises(SparringError, match=r"(?s)line 1: .*2 of 3 rows.*count:pronouns.*task.skip_unusable=true"):
        rig.run(*ONCE)
    assert not rig.calls
    with caplog.at_level(logging.INFO, "sparring"):
        assert rig.debate(*ONCE, "task.skip_unusable=true").seed_id == "rain"
    assert "Skipped 2 of 3 rows that cannot be used: 'fog' (line 1), 'snow' (line 3)." in rig.listener.news
    assert "'snow'" in caplog.text and "Describe" not in caplog.text


@pytest.mark.parametrize(("reply", "verified"), [("Wet.\n\nNoon.", True), ("Wet,\n\nNoon.", False), ("Noon.", False)])
def test_a_users_checker_judges_those_instructions_on_the_whole_reply(rig, tmp_path, reply, verified):
    write(rig.seed_file, instructed("fog", "punctuation:no_comma", "words:wet"))
    (tmp_path / "mine.py").write_text(
        "def check(answer, row):\n    return 'words:wet' in row['instruction_id_list'] and answer.startswith('Wet')\n"
    )
    rig.script(reply)
    assert rig.debate(*ONCE, "task.checker=mine.py:check").verified is verified


def test_a_context_that_no_seat_would_read_stops_the_run(rig):
    write(rig.seed_file, {"question": "What melts?", "context": "Tin melts.", "answer": "Tin"})
    with pytest.raises(SparringError, match=r"task.columns.passage=context"):
        rig.run(*ONCE)
    rig.script(answer("Tin"))
    assert rig.debate(*ONCE, "task.columns.passage=context").verified
    assert [call.messages[0][1] for call in rig.calls] == ["Tin melts.\n\nWhat melts?"]


def test_a_seed_of_an_evaluation_set_is_not_paid_for_even_with_other_numbers(rig, tmp_path):
    write(tmp_path / "exam.jsonl", {"problem": SUM.format(12, 30), "solution": "A proof with no box in it at all."})
    leaks = [{"id": f"leak{n}", "prompt": SUM.format(n, "forty-two"), "answer": "1"} for n in range(6)]
    write(rig.seed_file, *leaks, {"id": "clean", "prompt": "What is 12 + 30?", "answer": "42"})
    rig.script(answer("42"))
    assert rig.debate(*ONCE, "dataset.filters.evaluation_sets=[exam*.jsonl]").seed_id == "clean"
    assert any("Skipped 6 of 7 seeds" in news and "leak0 (prompt 1 of exam" in news for news in rig.listener.news)


def test_a_debate_that_is_paid_for_stays_in_the_transcripts_and_out_of_the_dataset(rig, tmp_path):
    write(tmp_path / "exam.jsonl", {"question": SUM.format(12, 30)})
    write(rig.seed_file, {"prompt": SUM.format(1, 2), "answer": "3"})
    rig.script(answer("3"))
    assert rig.run(*ONCE).dataset.rows
    assert not rig.run(*ONCE, "dataset.filters.evaluation_sets=[exam.jsonl]").dataset.rows
    assert len(rig.transcripts()) == len(rig.calls) == 1


def test_plan_shows_the_first_request_as_it_is_sent(rig):
    write(rig.seed_file, {"question": "Which is a metal?", "choices": ["Iron", "Neon"], "answer": 0, "system": "Hush."})
    rig.server.respond = lambda call: answer("A")
    rig.plan(*ONCE)
    (call,) = rig.calls
    assert any(news.endswith(f"[system]\n{call.system}\n[user]\n{call.messages[0][1]}\n") for news in rig.listener.news)


def test_check_shows_the_first_prompt_of_a_file_with_nothing_to_grade(tmp_path, rig):
    write(rig.seed_file, {"instruction": "Reword this.", "input": "It is [red] hot."})
    rig.overrides = lambda *more: [f"task.path={rig.seed_file}", *more]
    for settings, status in (((), 1), (("task.columns.response=",), 0)):
        done, output = rig.typed("check", *settings)
        assert (done, "[user]\nReword this.\n\nIt is [red] hot.\n" in output) == (status, True)


@pytest.mark.parametrize("template", ["{{ a }}, it's ${{ b }}\n\\frac{1}{2}", "${oc.env:HOME} \\${{ b }}"])
def test_a_template_and_a_list_of_paths_need_no_quoting_for_hydra(template):
    task = compose("check", [f"task.template={template}", "task.path=[a b.csv,c/*.gz]"], CheckSettings).task
    assert (task.template, task.path) == (template, ["a b.csv", "c/*.gz"])
