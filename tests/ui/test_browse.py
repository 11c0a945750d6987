import re

import msgspec
import pytest
from msgspec.structs import replace

from sparring.curate.exclusions import excluded_in, set_excluded
from sparring.engine.store import sources
from sparring.records import Act, Image, Message, Seed, Status, Step, Verdict
from sparring.records.files import locked
from sparring.ui.backend.reader import Reader, Search
from sparring.ui.dataset_rows import row_of
from sparring.ui.markup import picture
from tests.support.debates import (
    APPROVE,
    DISPUTE,
    RIGHT,
    WRONG,
    Built,
    Debate,
    any_river,
    build,
    five_words,
    mended,
    names,
    store_run,
    tagged,
)
from tests.support.pages import HOSTILE, Tab, journalled, open_journal, write_to
from tests.support.report_runs import Reported, each, store
from tests.support.rig import right_at_once, wait_until
from tests.support.standin import Fault

FOOLED = Debate(five_words("lake")).propose(tagged(WRONG)).review(APPROVE).end()
PLAIN = Debate(any_river()).propose(tagged(RIGHT, "Die STRASSE, 河."), model="other/model").end()
OPEN = Debate(Seed("open", "Why?")).propose(tagged("Because.")).end()
DEBATES = [mended(), FOOLED, PLAIN, OPEN]


@pytest.fixture
def run(rig):
    build(journalled(rig.out, DEBATES), DEBATES)
    return rig.out


def read(run):
    reader = Reader(run)
    reader.catch_up(60)
    return reader


def test_each_filter_narrows_the_list_and_they_combine(viewer, run):
    tab = Tab(viewer)
    assert len(tab.listed) == 4 and "67% verified: 2 of 3 checked 1 with a false approval $1.00 cost" in tab.text
    for key, value, expected in [
        ("outcome", ["turn_limit"], [FOOLED, OPEN]),
        ("verdict", ["not verified", "unchecked"], [FOOLED, OPEN]),
        ("event", ["false approval"], [FOOLED]),
        ("verdict", ["verified"], [mended(), PLAIN]),
        ("model", ["other/model"], [PLAIN]),
        ("kind", ["word_count"], [mended(), FOOLED]),
        ("reason", "gave no rows", [OPEN]),
        ("text", "straße, 河", [PLAIN]),
        ("text", 'lacks the word "lake"', [FOOLED]),
        ("text", ".*", []),
    ]:
        assert tab.set(**{key: value}).listed == [debate.prompt for debate in expected], key
        tab.set(**{key: {"text": "", "reason": ""}.get(key, [])})
    assert FOOLED.prompt in tab.set(reason="verified").listed and PLAIN.prompt not in tab.listed
    assert tab.set(reason="", kind=["word_count"], verdict=["verified"]).listed == [mended().prompt]


def test_a_debate_shows_findings_false_approvals_cost_and_its_rows(viewer, run):
    tab = Tab(viewer).click("open-1")
    assert all(finding in tab.text for finding in FOOLED.turns[0].verdict.findings)
    assert "misleads" in tab.source and "2 turns · $0.25" in tab.text
    assert "kto answer · turn 0 · train label false" in tab.go(tab="Training rows").text
    assert re.search(r"Filter Reason 0 dialogues, sft, reasoning, trainset verified \w+", tab.text)


def test_a_click_excludes_a_debate_and_another_undoes_that(viewer, run):
    tab, stale = Tab(viewer).click("open-1"), Tab(viewer).click("open-1")
    tab.click("exclude-lake-0")
    stale.click("exclude-lake-0")
    assert excluded_in(run) == {"lake-0"} and "Excluded since the dataset was built: 1" in tab.text
    assert tab.set(reason="excluded").listed == [FOOLED.prompt]
    tab.click("undo-lake-0")
    assert excluded_in(run) == set() and tab.listed == []


def test_a_double_click_on_undo_cannot_reach_the_next_debate(viewer, run):
    tab = Tab(viewer).click("open-1").click("exclude-lake-0").click("open-0").click("exclude-river-0")
    tab.set(reason="excluded").click("undo-river-0")
    (undo,) = (button for button in tab.app.button if button.label == "Undo exclusion")
    assert (undo.key, undo.disabled, excluded_in(run)) == ("undo-river-0", True, {"lake-0"})


@pytest.mark.parametrize(("page", "token"), [("Browse", "guéssed"), ("Try", "")])
def test_a_tab_without_the_token_is_shown_nothing(viewer, run, page, token):
    tab = Tab(viewer, page, token=token)
    assert "lacks the viewer's token" in tab.text and not tab.listed and not tab.app.button and not tab.app.selectbox


def test_pages_hold_every_debate_once_and_a_new_search_starts_at_the_first(viewer, rig):
    debates = [mended(word) for word in names(10)]
    journalled(rig.out, debates)
    tab = Tab(viewer)
    first = tab.listed
    tab.app.pagination[0].set_value(2)
    assert first + tab.reload().listed == [debate.prompt for debate in debates]
    assert tab.set(text="five").listed == first


def test_a_run_in_progress_grows_on_the_page_and_stays_chosen(viewer, rig):
    with locked(rig.out), open_journal(rig.out) as journal:
        write_to(journal, FOOLED)
        tab = Tab(viewer)
        write_to(journal, PLAIN)
        journalled(rig.out.with_name("newer"), [OPEN])
        assert tab.reload().listed == [FOOLED.prompt, PLAIN.prompt]
        tab.click("exclude-lake-0")
        assert journal.one("PRAGMA wal_checkpoint(TRUNCATE)") == 0  # no reader holds the log


def test_a_debate_that_is_played_again_or_withdrawn_is_listed_as_it_now_is(tmp_path):
    with open_journal(tmp_path) as journal:
        write_to(journal, FOOLED, PLAIN, OPEN)
        reader = read(tmp_path)
        assert reader.find(Search(text="lake")) == ["lake-0"]
        journal.add_trouble("any-0")
        write_to(journal, mended("lake"))
        reader.catch_up(60)
        assert reader.find(Search()) == ["open-0", "lake-0"] and reader.find(Search(text="lake")) == ["lake-0"]
        assert (reader.overview().false_approvals, reader.overview().cost_usd) == (0, 0.5)
        journal.add_trouble("lake-0")
        write_to(journal, PLAIN)  # takes the row number that was just freed
        reader.catch_up(60)
        assert reader.find(Search()) == ["open-0", "any-0"]


@pytest.mark.parametrize("write", [journalled, store_run])
def test_a_large_run_is_read_in_steps_and_nothing_is_written_to_it(tmp_path, monkeypatch, write):
    monkeypatch.setattr(sources, "_BATCH", 3)
    write(tmp_path, DEBATES)
    before, reader = sorted(tmp_path.rglob("*")), Reader(tmp_path)
    for expected in ((3, 1), (4, 0)):
        reader.catch_up(0)
        assert (reader.overview().debates, reader.overview().unread) == expected
    assert reader.debate("open-0") == OPEN and sorted(tmp_path.rglob("*")) == before


def test_a_sweeps_jobs_are_listed_and_a_damaged_run_hides_no_other(viewer, rig):
    assert "No runs yet" in Tab(viewer).text
    job = journalled(rig.out.with_name("sweep") / "job #1?", [PLAIN])
    rig.out.mkdir()
    (rig.out / "journal.sqlite").write_text("not a database")
    tab = Tab(viewer).set(run=str(rig.out))
    assert "journal.sqlite cannot be read" in tab.text
    assert tab.set(run=str(job)).listed == [PLAIN.prompt]


def test_an_image_that_is_no_plain_picture_is_only_named():
    assert "<img" not in picture(Image('image/svg+xml" onerror="1', b""))


def test_stored_text_is_text_wherever_it_stands_and_steps_and_images_are_shown(viewer, rig):
    images = (Image("image/png", b"\x89PNG"),)
    step = Step("tool", HOSTILE, HOSTILE, "the tool's result", HOSTILE)
    seed = replace(any_river(system=HOSTILE, images=images), prompt=HOSTILE)
    debate = Debate(seed).propose(tagged(HOSTILE), role=HOSTILE, model=HOSTILE, thinking=HOSTILE, steps=(step,)).end()
    build(journalled(rig.out, [debate]), [debate])
    tab = Tab(viewer, tab="Training rows")
    source = tab.source + Tab(viewer, show="rows", view="prompts").source
    assert set(re.findall("<img[^>]*src=([^>]*)>", source)) == {'"data:image/png;base64,iVBORw=="'}
    assert not re.search('<script|onerror="|[\x1b\u202e]', source) and "the tool's result" in tab.text
    assert not (tab.app.markdown or tab.app.caption or tab.app.error)


def test_a_verdict_and_several_events_can_all_be_required(viewer, rig):
    recovered = Debate(five_words()).propose(tagged(WRONG)).review(APPROVE).propose(tagged(RIGHT)).review(DISPUTE).end()
    journalled(rig.out, [recovered, FOOLED, Debate(five_words("sea")).propose(tagged(WRONG)).end()])
    tab = Tab(viewer).set(verdict=["not verified"], event=["false approval"])
    assert tab.listed == [FOOLED.prompt] and "verified: 0 of 3" in tab.text
    assert tab.set(verdict=[], event=["false approval", "dispute"]).listed == [recovered.prompt]


def test_the_address_holds_the_run_the_filters_the_page_and_the_debate(viewer, rig):
    journalled(rig.out, [mended(word) for word in names(12)])
    tab = Tab(viewer).set(text="five", verdict=["verified"])
    tab.app.pagination[0].set_value(2)
    tab.reload().click("open-2")
    journalled(rig.out.with_name("newer"), [OPEN])
    wanted, again = f"{names(12)[10]}-0", tab.reopened(viewer)
    assert again.listed == tab.listed and len(again.listed) == 4 and wanted in again.text
    assert (again.app.text_input(key="text").value, again.app.multiselect(key="verdict").value) == (
        "five",
        ["verified"],
    )
    assert Tab(viewer, run=str(rig.out), debate=wanted).listed == tab.listed
    lost = Tab(viewer, run="elsewhere", debate="none", p="²", verdict="odd").text
    assert "There is no run elsewhere" in lost and "holds no debate none" in lost


def test_debates_of_seeds_that_the_run_has_dropped_are_in_no_figure_or_list(viewer, rig):
    rig.server.respond = right_at_once
    rig.seeds(3)
    rig.run()
    tab, dropped = Tab(viewer), rig.transcripts()[2].debate_id
    set_excluded(rig.out, dropped, excluded=True)
    rig.seed_file.write_text(rig.seed_file.read_text().replace("Task 0:", "Task 0, corrected:"))
    rig.run("task.count=2")
    assert sorted(tab.reload().listed) == [debate.prompt for debate in rig.transcripts()]
    assert re.search("done .* 2 debates .* 0 excluded", tab.text) and "holds no debate" in tab.go(debate=dropped).text


def test_a_stopped_run_says_why(viewer, rig):
    rig.server.respond = lambda call: Fault.out_of_credit()
    rig.run()
    assert re.search(r"stopped proposer \(\S+\): the account is out of credit", Tab(viewer).text)


def test_a_grown_run_is_live_then_killed_and_its_new_debates_are_not_said_to_give_no_rows(viewer, run):
    store_run(run, DEBATES)
    with locked(run), open_journal(run) as journal:
        wanted = [f"('{each}')" for each in ("open-0", "any-0", "sea-0", "unplayed-0")]
        journal.db.executescript(f"CREATE TABLE unwritten (debate); INSERT INTO unwritten VALUES {','.join(wanted)}")
        write_to(journal, mended("sea"))
        tab = Tab(viewer)
        assert re.search("live .* 3 debates", tab.text) and tab.set(reason="gave no rows").listed == [OPEN.prompt]
    assert "killed Its process died" in tab.reload().text


@pytest.mark.slow
def test_a_real_process_is_live_then_killed_and_one_click_gives_its_dataset(viewer, rig):
    rig.seeds(2)
    rig.server.respond = lambda call: Fault.hang() if "Task 1" in call.messages[0][1] else right_at_once(call)
    with rig.start("run") as process:
        try:
            wait_until(lambda: len(rig.calls) == 3 and rig.stored("count(*) FROM debates"))
            assert Tab(viewer).text.startswith("live")
        finally:
            process.kill()
    assert re.search("killed .* The dataset is rebuilt", Tab(viewer).click("rebuild").text)


def test_rows_are_kept_or_excluded_one_by_one_and_a_click_rebuilds_the_runs_own_dataset(viewer, rig):
    rig.seeds(2)
    rig.run("dataset.views=[sft,prompts]", "dataset.splits.test=0", "dataset.splits.validation=0")
    built, calls = Built(rig.out / "dataset"), len(rig.calls)
    before, tab = built.rows("sft"), Tab(viewer).set(show="rows")
    assert f"sft, row 1 of {len(before)} kept" in tab.text and "completion · assistant" in tab.text
    assert "row 3 of" in tab.press("Keep").press("Exclude").text
    assert re.search(r"row 2 of \d+ excluded", tab.press("Previous").text)
    tab.set(view="prompts").press("Exclude")
    assert "Excluded since the dataset was built: 2" in tab.text
    assert "since the dataset" not in tab.click("rebuild").text and "is rebuilt" in tab.text
    assert built.rows("sft") == [before[0], *before[2:]] and len(built.rows("prompts")) == 1 and not built.rows("kto")
    assert Reported(rig.out).one("dropped", of="sft", against="excluded").part == 1
    tab.set(show="debates", reason="excluded").press("Restore its 1 excluded row")
    assert "No longer excluded since the dataset was built: 1" in tab.text
    tab.click("rebuild")
    assert built.rows("sft") == before and len(rig.calls) == calls


def test_a_view_of_the_users_own_is_shown_by_its_columns():
    shown = row_of("mine", "train", {"seed_id": "s", "prompt": ["a", "b"], "label": "easy"})
    assert "[&quot;a&quot;, &quot;b&quot;]" in shown and "easy" in shown and "seed_id" not in shown


def test_comments_in_the_list_of_exclusions_are_kept_and_not_counted(viewer, run):
    (run / "excluded.txt").write_text("# read on Monday\n\nlake-0  # the critic was fooled\n")
    tab = Tab(viewer).click("exclude-river-0")
    assert "2 excluded" in tab.text
    tab.click("open-1").click("undo-lake-0")
    assert (run / "excluded.txt").read_text() == "# read on Monday\n\n# the critic was fooled\nriver-0\n"


def test_a_sweeps_jobs_have_their_reports_letters_and_names(viewer, rig):
    jobs = [store(rig.out / name, each("Py", [0], critic=f"b/{name}"), critic=f"b/{name}") for name in ("z", "y")]
    labels = Reported(*jobs).labels
    listed = Tab(viewer).app.selectbox(key="run").options
    assert listed == [f"{letter}: {label} · {rig.out}" for letter, label in zip("AB", labels, strict=True)]


def test_disputes_false_working_restatements_conversations_and_failed_tests_are_shown(viewer, rig):
    seed = five_words(history=(Message("user", "Hello there"), Message("assistant", "Good day")))
    talk = Debate(seed).propose(tagged(RIGHT, "So 2 + 2 = 5.")).review(DISPUTE).say("proposer", RIGHT, Act.RESTATEMENT)
    tests = Seed("code", "Write f.", [{"kind": "python_tests", "tests": ["assert f(1) == 2"]}])
    failed = Verdict(Status.FAIL, "1", ("test 1 of 1, which is hidden, fails",))
    code = Debate(Seed("code", "")).say("proposer", "```python\ndef f(x): ...\n```", Act.PROPOSAL, verdict=failed).end()
    journalled(rig.out, [talk.end(), replace(code, seed=msgspec.json.encode(tests).decode())])
    tab = Tab(viewer)
    for shown in ("Earlier · assistant Good day", "false working", "critic did not approve it", "restates its answer"):
        assert shown in tab.text
    assert "Test 1 assert f(1) == 2" in tab.click("open-1").text and failed.findings[0] in tab.text
    assert '<div class="code">```python' in tab.source
