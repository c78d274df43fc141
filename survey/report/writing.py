"""Writing every form of the report, and saying what is in it."""

import tempfile
from collections import Counter
from pathlib import Path

from ...data.classes import can_judge
from ...utils.console import counted, log
from ...utils.files import replace_file
from ...utils.memory import collector_paused
from ..flight.run_files import WORK_ORDERS, note_written_files, set_edited_files_aside
from ..records import PLAN_FILE, Status
from ..worklist.assembly import WorkList
from ..worklist.edits import REJECTED
from .comparison import CHANGE_COLUMNS, CHANGES_FILE, Comparison
from .gis import write_geojson, write_kml, write_kmz
from .marks import write_close_ups_of_marks
from .tables import finding_row, tower_rows, write_table, write_tables
from .wording import ENGLISH


@collector_paused()
def write_report(folder: Path, work: WorkList, with_work_order: bool = True) -> Path | None:
    """Returns the page, unless the run was made without its images."""
    page, comparison = None, _compared(folder, work)
    write_close_ups_of_marks(folder, work)
    # The tables are moved in last, so that a failure leaves the earlier report whole.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        _write_tables_and_maps(Path(scratch), folder, work, comparison)
        if not work.plan.options["noreport"]:
            from .html import PAGE, write_page

            if with_work_order:
                _write_work_order(Path(scratch), folder, work, comparison)
            write_page(folder, work, comparison)
            page = folder / PAGE
        set_edited_files_aside(folder)
        note_written_files(folder, Path(scratch))
        if not comparison:
            (folder / CHANGES_FILE).unlink(missing_ok=True)
        for path in sorted(Path(scratch).iterdir()):
            replace_file(path, folder / path.name)
    _sum_up(work, comparison)
    log.info(f"Report: {page}" if page else f"Results are in {folder}")
    return page


def _compared(folder: Path, work: WorkList) -> Comparison | None:
    if not work.settings.since:
        return None
    if not ((earlier_folder := Path(work.settings.since)) / PLAN_FILE).is_file():
        log.warning(f"the earlier run {earlier_folder} is gone, so no changes are listed; give --since again")
        return None
    comparison = Comparison.of(work, earlier_folder)
    comparison.copy_pictures(folder, earlier_folder)
    return comparison


def _write_tables_and_maps(scratch: Path, folder: Path, work: WorkList, comparison: Comparison | None) -> None:
    rows, towers = [finding_row(work, each) for each in work.findings if not each.joined_to], list(tower_rows(work))
    write_tables(scratch, work, rows, towers)
    standing = [row for row in rows if row["review"] != REJECTED]
    write_geojson(scratch / "findings.geojson", standing)
    write_geojson(scratch / "tower_status.geojson", towers)
    write_kml(scratch / "findings.kml", standing)
    write_kmz(scratch / "findings.kmz", standing, towers, folder)
    if comparison:
        write_table(scratch / CHANGES_FILE, CHANGE_COLUMNS, (comparison.row(work, each) for each in comparison.changes))


def _write_work_order(scratch: Path, folder: Path, work: WorkList, comparison: Comparison | None) -> None:
    # Late, since these libraries are slow to import.
    from .work_order.content import draw_up
    from .work_order.pdf import write_pdf
    from .work_order.workbook import write_workbook

    order, (pdf, workbook) = draw_up(work, comparison), WORK_ORDERS
    write_pdf(scratch / pdf, order, folder)
    write_workbook(scratch / workbook, order)


def _sum_up(work: WorkList, comparison: Comparison | None) -> None:
    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{count} {name}" for name, count in counts.most_common())

    statuses = Counter(record.status for record in work.records)
    log.info(f"Findings: {listed(Counter(finding.info.title for finding in work.open_findings)) or 'none'}")
    if comparison:
        log.info(f"Changes: {listed(Counter(str(each.kind) for each in comparison.changes)) or 'none'}")
    if not can_judge(work.plan.classes):
        log.warning("these weights know no damage on insulator strings, so no tower is cleared")
    for kind in ("tower", "site"):
        if outcomes := Counter(str(work.verdict(site).status) for site in work.sites if site.kind == kind):
            log.info(f"{kind.capitalize()}s: {listed(outcomes)}")
    lost = sum(not record.capture.position and all(record.size) for record in work.records)
    log.info(
        f"Photos and frames: {listed(Counter(map(str, statuses.elements())))}"
        + (f"; {lost} have no position" if lost else "")
    )
    if work.list_fault:
        log.warning(ENGLISH(f"reason.{work.list_fault}"))
    if strays := sum(finding.site.kind == "unknown" for finding in work.open_findings):
        log.warning(f"no tower's total includes the {counted(strays, 'finding')} with no position")
    if unread := statuses[Status.UNREADABLE] + statuses[Status.UNSUPPORTED]:
        log.warning(f"{counted(unread, 'file')} could not be read to the end; photos.csv says why")
    if statuses[Status.NOT_RUN]:
        log.warning(
            f"the run stopped with {counted(statuses[Status.NOT_RUN], 'file')} to go; detect.py --resume continues it"
        )
