import re

import pytest
from msgspec.structs import replace

from sparring.curate.exclusions import excluded_in
from sparring.engine.store import sources
from sparring.records import Image, Seed, Step
from sparring.records.files import locked
from sparring.ui.backend.reader import Reader, Search
from sparring.ui.markup import picture
from tests.support.debates import (
    APPROVE,
    RIGHT,
    WRONG,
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
        ("verdict", ["has a false approval", "unchecked"], [FOOLED, OPEN]),
        ("verdict", ["verified"], [mended(), PLAIN]),
        ("model", ["other/model"], [PLAIN]),
        ("kind", ["word_count"], [mended(), FOOLED]),
        ("reason", "gave no rows", [OPEN]),
        ("text", "straße, 河", [PLAIN]),
        ("text", 'lacks the word "lake"', [FOOLED]),
        ("text", ".*", []),
    ]:
        assert tab.set(**{key: value}).listed == [debate.prompt for debate in expected], key
        tab.set(**{key: {"text": "", "reason": None}.get(key, [])})
    assert FOOLED.prompt in tab.set(reason="verified").listed and PLAIN.prompt not in tab.listed
    assert tab.set(reason=None, kind=["word_count"], verdict=["verified"]).listed == [mended().prompt]


def test_a_debate_shows_findings_false_approvals_cost_and_its_rows(viewer, run):
    tab = Tab(viewer).click("open-1")
    assert all(finding in tab.text for finding in FOOLED.turns[0].verdict.findings)
    assert "misleads" in tab.source and "2 turns · $0.25" in tab.text
    tab.app.session_state["tab"] = "Training rows"
    assert "kto answer · turn 0 · train label false" in tab.reload().text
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
    before = {button.id for button in tab.set(reason="excluded").app.button if button.label == "Undo exclusion"}
    (after,) = (button for button in tab.click("undo-river-0").app.button if button.label == "Undo exclusion")
    assert len(before) == 1 and after.id not in before and excluded_in(run) == {"lake-0"}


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


@pytest.mark.parametrize("store", [journalled, store_run])
def test_a_large_run_is_read_in_steps_and_nothing_is_written_to_it(tmp_path, monkeypatch, store):
    monkeypatch.setattr(sources, "_BATCH", 3)
    store(tmp_path, DEBATES)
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
    tab = Tab(viewer)
    tab.app.session_state["tab"] = "Training rows"
    source = tab.reload().source
    assert set(re.findall("<img[^>]*src=([^>]*)>", source)) == {'"data:image/png;base64,iVBORw=="'}
    assert not re.search('<script|onerror="|[\x1b\u202e]', source) and "the tool's result" in tab.text
    assert not (tab.app.markdown or tab.app.caption or tab.app.error)
