"""`work_order.xlsx`: a row for each open finding, with columns for the planner, and a sheet of the towers."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from ....utils.names import printable
from .content import Job, TowerLine, WorkOrder

_JOB_WIDTHS = {
    "number": 6,
    "tower": 11,
    "line": 16,
    "damage": 17,
    "severity": 10,
    "location": 42,
    "disc": 7,
    "discs": 8,
    "action": 26,
    "due": 12,
    "status": 12,
    "review": 12,
    "change": 12,
    "comment": 30,
    "notes": 34,
    "latitude": 12,
    "longitude": 12,
    "position": 26,
    "file": 24,
    "id": 16,
}
_TOWER_WIDTHS = {
    "tower": 11,
    "name": 20,
    "line": 16,
    "status": 17,
    "reason": 60,
    "findings": 10,
    "latitude": 12,
    "longitude": 12,
}
_PROGRESS = "open", "planned", "done"
_LONGEST_CELL = 32_000


def write_workbook(path: Path, order: WorkOrder) -> None:
    words = order.words
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"title": printable(order.title), "created": order.dated.replace(tzinfo=None)})
        rows = [_job_row(order, tower, job) for tower in order.towers for job in tower.jobs]
        sheet = _add_sheet(book, order, words("order.kind"), _JOB_WIDTHS, rows)
        if rows:
            status, choices = list(_JOB_WIDTHS).index("status"), [words(f"progress.{each}") for each in _PROGRESS]
            sheet.data_validation(1, status, len(rows), status, {"validate": "list", "source": choices})
        _add_sheet(book, order, words("tab.towers"), _TOWER_WIDTHS, [_tower_row(order, each) for each in order.towers])


def _add_sheet(
    book: Workbook, order: WorkOrder, name: str, widths: Mapping[str, int], rows: Iterable[Mapping[str, Any]]
) -> Any:
    sheet, plain = book.add_worksheet(name), {"valign": "top", "text_wrap": True}
    heading = book.add_format(plain | {"bold": True, "font_color": "white", "bg_color": "#1659a8"})
    # As text, so that a cell which starts with = doesn't become a formula when it is edited.
    text, number = book.add_format(plain | {"num_format": "@"}), book.add_format(plain)
    for column, (key, width) in enumerate(widths.items()):
        sheet.set_column(
            column, column, width, book.add_format(plain | {"num_format": "yyyy-mm-dd"}) if key == "due" else None
        )
        sheet.write_string(0, column, order.words(f"column.{key}"), heading)
    line = 0
    for line, row in enumerate(rows, 1):
        for column, key in enumerate(widths):
            if isinstance(value := row.get(key), int | float):
                sheet.write_number(line, column, value, number)
            elif value:
                sheet.write_string(line, column, printable(value)[:_LONGEST_CELL], text)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, line, len(widths) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    return sheet


def _named(tower: TowerLine, position: tuple[float, float] | None) -> dict[str, Any]:
    site = tower.site
    coordinates = dict(zip(("latitude", "longitude"), (round(each, 7) for each in position or ()), strict=False))
    return {
        "tower": site.id if site.kind == "tower" else tower.title,
        "name": site.name,
        "line": site.line,
    } | coordinates


def _job_row(order: WorkOrder, tower: TowerLine, job: Job) -> dict[str, Any]:
    finding, words = job.finding, order.words
    return _named(tower, job.position) | {
        "number": job.number,
        "damage": job.label,
        "severity": words(f"severity.{finding.severity}"),
        "location": job.location,
        **dict(zip(("disc", "discs"), finding.numbering, strict=True)),
        "action": job.action,
        "status": words("progress.open"),
        "review": words(f"decision.{finding.review}"),
        "change": job.change,
        "comment": finding.comment(order.work.review),
        "notes": "\n".join(job.notes),
        "position": job.position_kind,
        "file": order.work.records[finding.record].file,
        "id": finding.id,
    }


def _tower_row(order: WorkOrder, tower: TowerLine) -> dict[str, Any]:
    status = order.words(f"status.{tower.status}")
    return _named(tower, tower.site.position) | {"status": status, "reason": tower.reason, "findings": len(tower.jobs)}
