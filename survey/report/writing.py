"""Writing every form of the report, and saying what is in it."""

import tempfile
from collections import Counter
from pathlib import Path

from ...data.classes import can_judge
from ...utils.console import log
from ...utils.files import replace_file
from ..records import Status
from ..worklist.assembly import WorkList
from ..worklist.verdict import counted
from .gis import write_geojson, write_kml
from .marks import write_close_ups_of_marks
from .tables import finding_row, write_tables


def write_report(folder: Path, work: WorkList) -> Path | None:
    """Returns the page, unless the run was made without its images."""
    page = None
    write_close_ups_of_marks(folder, work)
    # The tables are moved in last, so that a failure leaves the earlier report whole.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        write_tables(Path(scratch), work)
        rows = [finding_row(work, finding) for finding in work.open_findings]
        write_geojson(Path(scratch, "findings.geojson"), rows)
        write_kml(Path(scratch, "findings.kml"), rows)
        if not work.plan.options["noreport"]:
            from .html import PAGE, write_page

            write_page(folder, work)
            page = folder / PAGE
        for path in sorted(Path(scratch).iterdir()):
            replace_file(path, folder / path.name)
    _sum_up(work)
    log.info(f"Report: {page}" if page else f"Results are in {folder}")
    return page


def _sum_up(work: WorkList) -> None:
    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{count} {name}" for name, count in counts.most_common())

    statuses = Counter(record.status for record in work.records)
    log.info(f"Findings: {listed(Counter(finding.info.title for finding in work.open_findings)) or 'none'}")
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
        log.warning(work.list_fault)
    if strays := sum(work.site_of[finding.record].kind == "unknown" for finding in work.open_findings):
        log.warning(f"no tower's total includes the {counted(strays, 'finding')} with no position")
    if unread := statuses[Status.UNREADABLE] + statuses[Status.UNSUPPORTED]:
        log.warning(f"{counted(unread, 'file')} could not be read to the end; photos.csv says why")
    if statuses[Status.NOT_RUN]:
        log.warning(
            f"the run stopped with {counted(statuses[Status.NOT_RUN], 'file')} to go; detect.py --resume goes on"
        )
