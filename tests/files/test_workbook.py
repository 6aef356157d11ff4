import zipfile
from datetime import datetime

import openpyxl
import pytest

from fivesums.errors import InputError

TABLE = [["x", "y"], [1.234, 20], [2, -3.5]]
ROWS = [(1.234, 20), (2, -3.5)]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "log.xlsx")
        return tmp_path / "log.xlsx"

    return write


def test_title_units_and_totals(read, workbook):
    rows = [["Report"], ["Serial", 7], [], ["t", "x", "y"], [None, "m", "s"]]
    rows += [[datetime(2024, 3, 1, 10), 1.234, 20], [datetime(2024, 3, 2), "2,0", -3.5]]
    found = read(workbook(a=[*rows, ["Total", 3.234, 16.5]]), "x", "y", time=("t",))
    assert found.rows == ROWS
    assert found.times == ["2024-03-01T10:00:00", "2024-03-02T00:00:00"]


@pytest.mark.parametrize("hint", [True, False])
def test_sheet_with_the_table_is_found(read, workbook, hint):
    path = workbook(empty=[], notes=[["Read me"], ["Version", 2]], data=TABLE)
    assert read(path, "x", "y", hint=hint).rows == ROWS


def test_sheet_by_name(read, workbook):
    path = workbook(first=[["x", "y"], [7, 8]], second=TABLE)
    assert read(path, "x", "y", sheet="Second").rows == ROWS
    with pytest.raises(InputError, match=r"no sheet 'third'.*'first', 'second'"):
        read(path, "x", sheet="third")


def test_fault_names_the_row_as_the_sheet_numbers_it(read, workbook):
    path = workbook(data=[[], [], *([None, *row] for row in [*TABLE, [3, "high"], [4, 5]])])
    with pytest.raises(InputError, match=r"sheet 'data', row 6.*'high'"):
        read(path, "x", "y")


def test_stray_cell_in_the_far_corner(read, workbook):
    path = workbook(data=TABLE)
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(InputError, match="limit of 30,000,000 cells"):
        read(path, "x")


def test_unpacked_size(read, workbook):
    path = workbook(data=TABLE)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/big.xml", "")
        archive.getinfo("xl/big.xml").file_size = 1 << 30
    with pytest.raises(InputError, match="limit of 512 MB"):
        read(path, "x")


def test_damaged(read, workbook):
    with pytest.raises(InputError, match="damaged"):
        read(workbook(data=TABLE).read_bytes()[:-100], "x")
