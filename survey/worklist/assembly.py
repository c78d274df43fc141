"""A run's work list, and the review that the run keeps for later rebuilds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...utils.console import log
from ...utils.memory import collector_paused
from ..records import RECORDS, Record, RunPlan, read_records
from .carry_over import carried_over
from .corrections import Corrections, correct_sites, moved_photos, sign_off_keys, tower_keys
from .coverage import Coverage, coverage_of, whole_strings
from .edits import REJECTED, Replay, merged
from .finding import Finding
from .findings import model_findings, reviewed_findings
from .inventory import Inventory, take_inventory
from .review import Review, check_reviews, read_review, whereabouts, write_review
from .settings import ReportSettings
from .sites import Site, why_far
from .verdict import Grounds, Reason, TowerStatus, Verdict, file_statuses, tower_verdict

REVIEW_FILE = Path(RECORDS, "review.json")


@dataclass(frozen=True)
class WorkList:
    plan: RunPlan
    settings: ReportSettings
    records: list[Record]
    inventory: Inventory
    findings: list[Finding]
    """All of them, also the rejected and the joined: worst site first, and worst first within it."""
    review: Replay
    corrections: Corrections
    list_fault: str = ""
    """Why the tower list fits no photo, as a `Reason`'s key."""

    @property
    def sites(self) -> list[Site]:
        return self.inventory.sites

    @cached_property
    def site_of(self) -> dict[int, Site]:
        return {number: site for site in self.sites for number in site.records}

    @cached_property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.review != REJECTED and not finding.joined_to]

    @cached_property
    def findings_at(self) -> Counter[Site]:
        return Counter(finding.site for finding in self.open_findings)

    @cached_property
    def coverage(self) -> dict[Site, Coverage]:
        """For the sites whose strings can be counted."""
        counted = (site for site in self.sites if self.inventory.has_reader or site.listed_strings)
        return {site: coverage_of(self.corrections.strings.get(site, ())) for site in counted}

    @cached_property
    def read_strings(self) -> set[int]:
        """The placed ones that were legible from end to end."""
        return whole_strings(view for views in self.corrections.strings.values() for view in views)

    @cached_property
    def days(self) -> list[str]:
        return sorted({record.capture.time[:10] for record in self.records if record.capture.time})

    @cached_property
    def _grounds(self) -> dict[Site, Grounds]:
        rivals, keys = Counter(finding.other_site for finding in self.open_findings), sign_off_keys(self.sites)
        grounds = {}
        for site in self.sites:
            unjudged = [number for number in site.doubts if self.records[number].status.is_unjudged]
            records = (self.corrections.evidence.get(n, self.records[n]) for n in (*site.records, *unjudged))
            strings = self.coverage.get(site), site.listed_strings
            doubts = len(site.doubts) - len(unjudged), rivals[site]
            grounds[site] = Grounds(
                file_statuses(filter(None, records)), *strings, *doubts, self.review.signer(keys.get(site, ""))
            )
        return grounds

    def verdict(self, site: Site, findings: int | None = None) -> Verdict:
        """With `findings=0`, what it would be if a reviewer rejected them all."""
        if site.kind == "tower" and not site.records and not site.doubts and (self.list_fault or not site.position):
            return Verdict(TowerStatus.NOT_INSPECTED, [Reason(self.list_fault if site.position else "no_position")])
        grounds = self._grounds.get(site) or Grounds(Counter())
        return tower_verdict(self.plan, grounds, self.findings_at[site] if findings is None else findings)

    def as_review(self) -> Review:
        edits = list(self.review.edits)
        return Review(edits, self.plan.flight, self.plan.id, whereabouts(self.findings, self.records, edits))


def set_review_aside(folder: Path) -> None:
    """A new run in an old folder may be another flight with the same file names."""
    if (folder / REVIEW_FILE).is_file():
        aside = (folder / REVIEW_FILE).rename(folder / f"review-{RunPlan.load(folder).id[:8]}.json")
        log.info(f"The review of this folder's earlier run is now {aside}")


@collector_paused()
def assemble(
    folder: Path, reviews: Mapping[Path, Review] | None = None, settings: ReportSettings | None = None
) -> WorkList:
    """New reviews are kept in the run, once they have all proved to belong to it. `settings` replace the run's own."""
    plan, settings = RunPlan.load(folder), settings or ReportSettings.load(folder)
    records = [record for own in read_records(folder, plan).values() for record in own]
    inventory = take_inventory(records, plan.classes, settings.towers, settings.reach)
    detected, sites = model_findings(records, plan, inventory), inventory.sites

    kept = read_review(folder / REVIEW_FILE, plan).edits if (folder / REVIEW_FILE).is_file() else []
    given = {path: carried_over(each, detected, records, plan.classes) for path, each in (reviews or {}).items()}
    review = Replay(merged(kept, *(each.edits for each in given.values())))
    if given:
        names = {each.id for each in detected}, tower_keys(sites), set(sign_off_keys(sites).values())
        check_reviews(given, plan, records, *names)
        write_review(folder / REVIEW_FILE, review.edits, whereabouts(detected, records, review.edits), plan)

    moves = moved_photos(sites, records, review)
    findings = reviewed_findings(detected, records, plan, inventory, review, moves, settings.severities)
    corrections = correct_sites(inventory, records, plan.classes, findings, review, moves)
    urgencies = {each: each.urgency for each in findings if not each.joined_to}
    findings.sort(key=lambda finding: urgencies[finding.lead], reverse=True)
    ranks = {site: rank for rank, site in enumerate(dict.fromkeys(each.lead.site for each in findings))}
    findings.sort(key=lambda finding: ranks[finding.lead.site])
    return WorkList(
        plan, settings, records, inventory, findings, review, corrections, why_far(settings.towers, records)
    )
