"""A run's work list, and the towers and the review that the run keeps for later rebuilds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

from ...utils.console import log
from ...utils.earth import SITE_METRES
from ...utils.files import read_json, write_json
from ..records import FORMAT_VERSION, RECORDS, Record, RunPlan, read_records
from .corrections import Corrections, correct_sites, tower_keys
from .edits import REJECTED, Replay, merged
from .findings import Finding, gather_findings
from .review import check_reviews, read_review, write_review
from .sites import Site, assign_sites, why_far
from .towers import Tower
from .verdict import TowerStatus, Verdict, tower_verdict

_TOWERS_FILE, _REVIEW_FILE = Path(RECORDS, "towers.json"), Path(RECORDS, "review.json")


@dataclass(frozen=True)
class WorkList:
    plan: RunPlan
    records: list[Record]
    sites: list[Site]
    findings: list[Finding]
    """All of them, also the rejected and the joined: worst site first, and worst first within it."""
    review: Replay
    corrections: Corrections
    list_fault: str = ""
    """Why the tower list fits no photo."""

    @cached_property
    def site_of(self) -> dict[int, Site]:
        return {number: site for site in self.sites for number in site.records}

    @cached_property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.review != REJECTED and not finding.joined_to]

    @cached_property
    def findings_at(self) -> Counter[Site]:
        return Counter(self.site_of[finding.record] for finding in self.open_findings)

    def verdict(self, site: Site, findings: int | None = None) -> Verdict:
        """With `findings=0`, what it would be if a reviewer rejected them all."""
        if site.kind == "tower" and not site.records and not site.doubts and (self.list_fault or not site.position):
            return Verdict(
                TowerStatus.NOT_INSPECTED, self.list_fault if site.position else "the tower list gives no position"
            )
        unjudged = [number for number in site.doubts if self.records[number].status.is_unjudged]
        records = filter(None, (self.corrections.evidence.get(n, self.records[n]) for n in (*site.records, *unjudged)))
        count = self.findings_at[site] if findings is None else findings
        return tower_verdict(self.plan, records, count, len(site.doubts) - len(unjudged))


def set_review_aside(folder: Path) -> None:
    """A new run in an old folder may be another flight with the same file names."""
    if (folder / _REVIEW_FILE).is_file():
        aside = (folder / _REVIEW_FILE).rename(folder / f"review-{RunPlan.load(folder).id[:8]}.json")
        log.info(f"The review of this folder's earlier run is now {aside}")


def keep_towers(folder: Path, towers: Sequence[Tower] | None, reach: float | None) -> None:
    """Either may be None, which leaves what the run has."""
    if towers is not None or reach is not None:
        kept, kept_reach = _kept_towers(folder)
        content = {"reach": reach or kept_reach, "towers": [astuple(tower) for tower in towers or kept]}
        write_json(folder / _TOWERS_FILE, {"format_version": FORMAT_VERSION, **content}, indent=None)


def _kept_towers(folder: Path) -> tuple[list[Tower], float]:
    if not (folder / _TOWERS_FILE).is_file():
        return [], SITE_METRES
    content = read_json(folder / _TOWERS_FILE, FORMAT_VERSION)
    return [Tower(*values) for values in content["towers"]], content["reach"]


def assemble(
    folder: Path, new_reviews: Sequence[Path] = (), towers: Sequence[Tower] | None = None, reach: float | None = None
) -> WorkList:
    """New reviews, towers and reach are kept in the run, once the reviews have all proved to belong to it."""
    plan = RunPlan.load(folder)
    records = [record for own in read_records(folder, plan).values() for record in own]
    kept = read_review(folder / _REVIEW_FILE, plan).edits if (folder / _REVIEW_FILE).is_file() else []
    given = {path: read_review(path, plan) for path in new_reviews}
    review = Replay(merged(kept, *(each.edits for each in given.values())))
    findings = gather_findings(records, plan, review)
    kept_towers, kept_reach = _kept_towers(folder)
    seen = {number for number, record in enumerate(records) if all(record.size)}
    sites = assign_sites(records, towers or kept_towers, reach or kept_reach, seen)
    if given:
        check_reviews(given, plan, records, {each.id for each in findings if each.sightings}, tower_keys(sites))
        write_review(folder / _REVIEW_FILE, review.edits, plan)
    keep_towers(folder, towers, reach)

    corrections = correct_sites(sites, records, plan.classes, findings, review)
    work = WorkList(plan, records, sites, findings, review, corrections, why_far(towers or kept_towers, records))
    findings.sort(key=lambda finding: finding.urgency, reverse=True)
    leads = (work.site_of[each.lead.record] for each in findings)
    ranks = {site: rank for rank, site in enumerate(dict.fromkeys(leads))}
    findings.sort(key=lambda finding: ranks[work.site_of[finding.lead.record]])
    return work
