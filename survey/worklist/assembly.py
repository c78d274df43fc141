"""A run's work list, and the towers and the review that the run keeps for later rebuilds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

from ...utils.console import log
from ...utils.earth import SITE_METRES
from ...utils.errors import InputError
from ...utils.files import read_json, write_json
from ..records import FORMAT_VERSION, RECORDS, Record, RunPlan, Status, read_records
from .findings import Finding, gather_findings
from .review import REJECTED, Review, merged, read_review, write_review
from .sites import Site, assign_sites
from .towers import Tower
from .verdict import Verdict, tower_verdict

_TOWERS_FILE, _REVIEW_FILE = Path(RECORDS, "towers.json"), Path(RECORDS, "review.json")


@dataclass(frozen=True)
class WorkList:
    plan: RunPlan
    records: list[Record]
    sites: list[Site]
    findings: list[Finding]
    """All of them, also the rejected and the joined: worst site first, and worst first within it."""
    review: Review

    @cached_property
    def site_of(self) -> dict[int, Site]:
        return {number: site for site in self.sites for number in site.records}

    @cached_property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.review != REJECTED and not finding.joined_to]

    @cached_property
    def findings_at(self) -> Counter[Site]:
        return Counter(self.site_of[finding.record] for finding in self.findings if finding.review != REJECTED)

    def verdict(self, site: Site, findings: int | None = None) -> Verdict:
        """With `findings=0`, what it would be if a reviewer rejected them all."""
        records = (self.records[number] for number in site.records)
        return tower_verdict(self.plan, records, self.findings_at[site] if findings is None else findings)


def set_review_aside(folder: Path) -> None:
    """A new run in an old folder may be another flight with the same file names."""
    if (folder / _REVIEW_FILE).is_file():
        aside = (folder / _REVIEW_FILE).rename(folder / f"review-{RunPlan.load(folder).id[:8]}.json")
        log.info(f"The review of this folder's earlier run is now {aside}")


def keep_towers(folder: Path, towers: Sequence[Tower] | None, reach: float | None) -> None:
    """Either may be None, which leaves what the run has."""
    kept, kept_reach = _kept_towers(folder)
    if towers is not None or reach is not None:
        content = {"reach": reach or kept_reach, "towers": [astuple(tower) for tower in towers or kept]}
        write_json(folder / _TOWERS_FILE, {"format_version": FORMAT_VERSION, **content}, indent=None)


def _kept_towers(folder: Path) -> tuple[list[Tower], float]:
    if not (folder / _TOWERS_FILE).is_file():
        return [], SITE_METRES
    content = read_json(folder / _TOWERS_FILE, FORMAT_VERSION)
    return [Tower(*values) for values in content["towers"]], content["reach"]


def assemble(folder: Path, new_reviews: Sequence[Path] = ()) -> WorkList:
    """The new reviews are kept in the run, once they have all proved to belong to it."""
    plan = RunPlan.load(folder)
    by_file = read_records(folder, plan)
    records = [record for file in plan.files for record in by_file.get(file) or [Record(file, Status.NOT_RUN)]]
    names = [each.name for each in plan.classes if each.is_finding]
    review = read_review(folder / _REVIEW_FILE, names) if (folder / _REVIEW_FILE).is_file() else {}
    given = {path: read_review(path, names) for path in new_reviews}
    for each in given.values():
        review = merged(review, each)
    findings = gather_findings(records, plan, review)
    ids = {finding.id for finding in findings}
    for path, each in given.items():
        if each and ids.isdisjoint(each):
            raise InputError(f"{path} is the review of another run: none of its findings are in {folder}")
        if strays := each.keys() - ids:
            log.warning(f"{path}: {len(strays)} of its findings, such as {min(strays)}, are not in this run")
    if given:
        write_review(folder / _REVIEW_FILE, review)

    work = WorkList(plan, records, assign_sites(records, *_kept_towers(folder)), findings, review)
    findings.sort(key=lambda finding: finding.urgency, reverse=True)
    ranks = {site: rank for rank, site in enumerate(dict.fromkeys(work.site_of[each.record] for each in findings))}
    findings.sort(key=lambda finding: ranks[work.site_of[finding.record]])
    return work
