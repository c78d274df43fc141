"""Writing every form of the report, and saying what is in it."""

from collections import Counter
from pathlib import Path

from ...data.classes import can_judge
from ...utils.console import log
from ..records import Status
from ..worklist.assembly import WorkList
from .gis import write_geojson, write_kml
from .tables import finding_row, write_tables


def write_report(folder: Path, work: WorkList) -> Path | None:
    """Returns the page, unless the run was made without its images."""
    write_tables(folder, work)
    rows = [finding_row(work, finding) for finding in work.open_findings]
    write_geojson(folder / "findings.geojson", rows)
    write_kml(folder / "findings.kml", rows)
    _sum_up(work)
    if work.plan.options["noreport"]:
        log.info(f"Results are in {folder}")
        return None
    from .html import PAGE, write_page

    write_page(folder, work)
    log.info(f"Report: {folder / PAGE}")
    return folder / PAGE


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
    lost = sum(
        not record.capture.position and record.status not in (Status.THERMAL, Status.NOT_RUN) for record in work.records
    )
    log.info(
        f"Photos and frames: {listed(Counter(map(str, statuses.elements())))}"
        + (f"; {lost} have no position" if lost else "")
    )
    if statuses[Status.UNREADABLE]:
        log.warning(f"{statuses[Status.UNREADABLE]} files could not be read to their end; photos.csv lists them")
    if statuses[Status.NOT_RUN]:
        log.warning(f"the run stopped with {statuses[Status.NOT_RUN]} files to go; detect.py --resume goes on with it")
