"""Reading the sheets of a workbook as text, so that the rules for text files apply to them."""

import datetime
import io
import zipfile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from polylab.data.reading.cells import MISSING, Row, format_stored_number
from polylab.data.reading.options import Options
from polylab.data.reading.sheet import Sheet, build_sheet
from polylab.data.reading.source import FORMAT_ADVICE, TooLargeError, check_cell_count, check_size


def read_workbook(content: bytes, options: Options) -> list[Sheet]:
    """Return every visible sheet that holds a table."""
    built = (build_sheet(rows, options, title) for title, rows in _load_sheets(content).items())
    sheets = [sheet for sheet in built if sheet is not None]
    if not sheets:
        raise ValueError(
            "No table found: no sheet has a row with two numbers or dates. If the cells hold "
            "formulas, open and save the workbook in a spreadsheet program to store their results."
        )
    return sheets


def _load_sheets(content: bytes) -> dict[str, list[Row]]:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_size(size, "The unpacked workbook")
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            return {
                sheet.name: _read_rows(workbook, sheet.name)
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
                and sheet.typ == SheetTypeEnum.WorkSheet
            }
    except PasswordError:
        raise ValueError("This workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        if "limit exceeded" in str(error):
            raise TooLargeError(
                "A sheet spans too many cells. Copy just the table to a new workbook."
            ) from error
        raise ValueError(
            f"This file is damaged, or is not an .xlsx, .xls or .ods workbook ({error}). "
            f"{FORMAT_ADVICE}"
        ) from error


def _read_rows(workbook: CalamineWorkbook, title: str) -> list[Row]:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
    if sheet.end is None:
        return []
    check_cell_count(sheet.end[0] + 1, sheet.end[1] + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [list(map(_format_cell, row)) for row in rows]


def _format_cell(value: object) -> str:
    match value:
        case float():
            return format_stored_number(value)
        case CellError():
            return value.value if value.value in MISSING else "#N/A"
        case datetime.timedelta() if value.days >= 0:
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return " ".join(str(value).split())
