"""Tables, as a course system writes them and as a spreadsheet saves them again."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from warnings import catch_warnings
from zipfile import ZipFile

import webencodings

from realmode.errors import UsageError
from realmode.files import read_within

LARGEST_TABLE = 32 << 20

_TOO_LARGE = f"a table may have {LARGEST_TABLE >> 20} MiB at most"
_MOST_ROWS, _MOST_CELLS = 1 << 20, 1 << 23  # the first is Excel's
_DELIMITERS = ",;\t"
_LINES_LOOKED_AT = 20
_USUAL_ENCODING = "cp1252"  # of Excel's plain "CSV" in the Americas and Western Europe
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?(?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:E[+-]\d\d?)?", re.A)


class Row(NamedTuple):
    line: int
    cells: list[str]  # without blanks round them


class Table(NamedTuple):
    path: Path
    rows: list[Row]  # All are equally long, and none is empty.
    warnings: list[str]

    def mistake(self, row: Row, text: str) -> UsageError:
        return UsageError(f"{self.path}:{row.line}: {text}")


def read(path: Path, encoding: str | None = None) -> Table:
    """`encoding` is for a file that is not Unicode."""
    content, warnings = read_within(path, LARGEST_TABLE), []
    if content is None:
        raise UsageError(f"{path}: {_TOO_LARGE}")
    if content.startswith(_WORKBOOK_MARKS):
        return Table(path, _tidied(path, _workbook_rows(path, content)), [])
    try:
        text, _ = webencodings.decode(content, "utf-8", "strict")
    except UnicodeError:
        text = codecs.decode(content, encoding or _USUAL_ENCODING, "replace")
        if not encoding:
            warnings.append(
                f"{path} is not UTF-8, so it is read as {_USUAL_ENCODING}. If that is wrong, "
                'save it as "CSV UTF-8", or give --encoding'
            )
    if "\0" in text:
        raise UsageError(f'{path} is not a table that we can read: save it as "CSV UTF-8"')
    text = re.sub(r"\r+\n?", "\n", text.rstrip("\x1a\r\n"))
    return Table(path, _tidied(path, _csv_rows(text)), warnings)


def _csv_rows(text: str) -> Iterator[Row]:
    csv.field_size_limit(LARGEST_TABLE)  # Moodle's worksheet has each student's online text.
    reader = csv.reader(io.StringIO(text), delimiter=_delimiter(text), skipinitialspace=True)
    line = 1
    for cells in reader:
        yield Row(line, cells)
        line = reader.line_num + 1


def _workbook_rows(path: Path, content: bytes) -> Iterator[Row]:
    """Of the sheet that was in front when it was saved."""
    import openpyxl

    try:
        if sum(each.file_size for each in ZipFile(io.BytesIO(content)).infolist()) > LARGEST_TABLE:
            raise UsageError(f"{path}: {_TOO_LARGE}")
        with catch_warnings(record=True):  # of styles and the like that it leaves out
            sheet = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True
            ).active
            sheet.reset_dimensions()  # Some programs state the wrong ones.
            for line, values in enumerate(sheet.values, 1):
                yield Row(line, ["" if each is None else str(each) for each in values])
    except UsageError:
        raise
    except Exception:  # It has no error of its own for a damaged or a foreign file.
        reason = 'is a workbook that we cannot read: save it as .xlsx or as "CSV UTF-8"'
        raise UsageError(f"{path} {reason}") from None


def _tidied(path: Path, found: Iterable[Row]) -> list[Row]:
    rows, cells_seen, too_many = [], 0, UsageError(f"{path} has too many rows and columns")
    for line, untidy in found:
        cells_seen += len(untidy)  # A small workbook can stand for any number of empty ones.
        if line > _MOST_ROWS or cells_seen > _MOST_CELLS:
            raise too_many
        cells = [cell.strip() for cell in untidy]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    width = max((len(row.cells) for row in rows), default=0)
    if width * len(rows) > _MOST_CELLS:
        raise too_many
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _delimiter(text: str) -> str:
    """The one that most of the first lines have. Names and numbers have commas, so those lose."""
    lines = re.sub(r'"[^"]*"', "", text).split("\n")[:_LINES_LOOKED_AT]
    return max(reversed(_DELIMITERS), key=lambda each: sum(each in line for line in lines))


def parsed(content: bytes) -> list[list[str]]:
    """The rows of what `written` made."""
    return [*csv.reader(io.StringIO(content.decode("utf-8-sig")))]


def number_in(cell: str) -> float | None:
    """A comma is a decimal mark: no mark has thousands."""
    cell = normalize("NFKC", cell).removeprefix("'").replace("−", "-").replace("–", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def id_in(cell: str) -> str:
    """A spreadsheet may have taken an id for a quantity, and made 1234 into 1,234 or 1234.00."""
    match = re.fullmatch(r"'?(\d+|\d{1,3}(?:[,. '\xa0\u202f]\d{3})+)(?:[.,]0{1,2})?", cell)
    return re.sub(r"\D", "", match[1]) if match else cell


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def written(rows: Iterable[Sequence[str]], encoding: str = "utf-8-sig") -> bytes:
    """Without the byte order mark, Excel guesses a code page."""
    stream = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at semicolons could find a formula inside.
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
    return stream.getvalue().encode(encoding)
