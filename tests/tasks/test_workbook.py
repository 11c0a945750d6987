import datetime
from zipfile import ZipFile

import openpyxl
import pytest

from sparring.records import SparringError
from sparring.tasks import workbook
from tests.support.seed_files import read


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["prompt", "answer"])
    book.active.append(["p"])
    return book


@pytest.fixture
def seeds(tmp_path, book):
    def saved(**settings):
        book.save(tmp_path / "a.xlsx")
        return read(tmp_path / "a.xlsx", **settings)

    return saved


def test_a_title_a_margin_and_a_cover_sheet_change_nothing(tmp_path, book, seeds):
    book.active.insert_rows(1, 2)
    book.active.insert_cols(1)
    book.active["A1"] = "Our seeds"
    book.active.merge_cells("A1:C2")
    book.create_sheet("Cover", 0).append(["Read me"])
    assert seeds() == read(tmp_path / "a.csv", "prompt,answer\np,\n")


@pytest.mark.parametrize(
    ("value", "number_format", "typed"),
    [
        (42, "General", "42"),
        (0.1 + 0.2, "General", "0.3"),
        (0.0000001, "General", "0.0000001"),
        (7, "000", "007"),
        (0.5, "0%", "50%"),
        (0.125, "0.00%", "12.5%"),
        ("1.50", "@", "1.50"),
        (False, "General", "FALSE"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_a_cell_is_read_as_typed(book, seeds, value, number_format, typed):
    book.active.cell(2, 2, value).number_format = number_format
    assert seeds()[0].answer == typed


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (datetime.date(2024, 3, 4), "row 2: column 'answer': it is stored as a date"),
        ("=1+1", "cell B2: its formula was never calculated"),
        ("#DIV/0!", "cell B2: it holds the error #DIV/0!"),
    ],
)
def test_a_cell_whose_text_is_lost_is_refused(book, seeds, value, cause):
    book.active["B2"] = value
    with pytest.raises(SparringError, match=cause):
        seeds()


def test_a_formula_gives_its_stored_result(tmp_path, book):
    book.active.append(["q", "=1+1"])
    book.save(tmp_path / "raw.xlsx")
    with ZipFile(tmp_path / "raw.xlsx") as raw, ZipFile(tmp_path / "a.xlsx", "w") as calculated:
        for name in raw.namelist():
            calculated.writestr(name, raw.read(name).replace(b"</f><v />", b"</f><v>2</v>"))
    assert [seed.answer for seed in read(tmp_path / "a.xlsx")] == [None, "2"]


def test_an_answer_merged_over_rows_is_refused(book, seeds):
    book.active.append(["q"])
    book.active["B2"] = "shared"
    book.active.merge_cells("B2:B3")
    with pytest.raises(SparringError, match="B2:B3 are merged"):
        seeds()


def test_two_sheets_of_seeds_need_a_choice(book, seeds):
    other = book.create_sheet("2024")
    other.append(["question"])
    other.append(["q"])
    with pytest.raises(SparringError, match=r"task.sheet=NAME"):
        seeds()
    with pytest.raises(SparringError, match="no sheet 'x'"):
        seeds(sheet="x")
    assert [seed.prompt for seed in seeds(sheet=2024)] == ["q"]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(seeds, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SparringError, match="unpacks to more than 1,000 bytes"):
        seeds()
