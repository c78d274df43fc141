"""What a work order says, in its language. The PDF and the workbook only lay it out."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...worklist.assembly import WorkList
from ...worklist.edits import SEVERITIES
from ...worklist.finding import Finding
from ...worklist.sites import Site
from ...worklist.verdict import TowerStatus
from ..comparison import Comparison
from ..tables import damage_position
from ..wording import Wording


@dataclass(frozen=True)
class Job:
    """One open finding."""

    number: int
    finding: Finding
    label: str
    location: str
    action: str
    change: str
    position: tuple[float, float] | None
    position_kind: str
    notes: list[str]


@dataclass(frozen=True)
class TowerLine:
    site: Site
    title: str
    status: TowerStatus
    reason: str
    jobs: list[Job]


@dataclass(frozen=True)
class WorkOrder:
    work: WorkList
    words: Wording
    title: str
    facts: list[tuple[str, str]]
    """For the cover."""
    towers: list[TowerLine]
    """Those with damage, worst first, and then the others."""
    changes: Counter[str]
    dated: datetime
    """The last photo's, so that a rebuild gives the same file."""

    @property
    def jobs(self) -> list[Job]:
        return [job for tower in self.towers for job in tower.jobs]

    @property
    def severities(self) -> dict[str, int]:
        counts = Counter(job.finding.severity for job in self.jobs)
        return {name: counts[name] for name in reversed(SEVERITIES)}


def draw_up(work: WorkList, comparison: Comparison | None) -> WorkOrder:
    words, settings = Wording(work.settings.language), work.settings
    changes = comparison.changes if comparison else ()
    change_of = {each.now: words(f"change.{each.kind}") for each in changes}
    numbers = {finding: number for number, finding in enumerate(work.open_findings, 1)}
    jobs: dict[Site, list[Job]] = {}
    for finding in numbers:
        jobs.setdefault(finding.site, []).append(_job(work, words, finding, numbers, change_of.get(finding, "")))
    verdicts = {
        site: work.verdict(site) for site in dict.fromkeys([*jobs, *(s for s in work.sites if s.kind != "unknown")])
    }
    urgency = [TowerStatus.DAMAGE, TowerStatus.FLY_AGAIN, TowerStatus.SOUND, TowerStatus.NOT_INSPECTED]
    towers = [
        TowerLine(
            site, words.site(site, bool(settings.towers)), verdict.status, words.reason(verdict), jobs.get(site, [])
        )
        for site, verdict in sorted(verdicts.items(), key=lambda pair: urgency.index(pair[1].status))
    ]
    facts = {
        "line": words("page.comma").join(dict.fromkeys(site.line for site in work.sites if site.line and site.records)),
        "client": settings.client,
        "inspector": settings.inspector,
        "flown": words.period(work),
    }
    further = {
        "since": words.period(comparison.earlier) if comparison else "",
        "reviewers": words("page.comma").join(dict.fromkeys(edit.author for edit in work.review.edits)),
        "photos": str(len(work.records)),
        "model": Path(work.plan.options["weights"]).stem,
    }
    facts |= {key: value for key, value in further.items() if value}
    return WorkOrder(
        work,
        words,
        words.title(work),
        [(words(f"order.{key}"), value) for key, value in facts.items()],
        towers,
        Counter(each.kind.value for each in changes),
        datetime.fromisoformat(max([*work.days, "2000-01-01"])).replace(tzinfo=UTC),
    )


def _job(work: WorkList, words: Wording, finding: Finding, numbers: dict[Finding, int], change: str) -> Job:
    (position, error), camera = damage_position(work, finding), work.records[finding.record].capture.position
    kind = words("order.at_damage", metres=error) if position else words("order.at_camera") if camera else ""
    notes = []
    if (missing := max(each.missing_on_string for each in finding.group)) > 1:
        notes.append(words("finding.missing", count=missing))
    if finding.other_site:
        notes.append(words("finding.other_site", site=words.site(finding.other_site)))
    if finding.maybe_same_as:
        notes.append(words("order.maybe_same", number=numbers[finding.maybe_same_as]))
    if finding.contradictions and not finding.joined:
        notes.append(words("finding.contradicted", count=finding.contradictions))
    action = words("action.doubtful" if finding.is_outvoted else f"action.{finding.info.kind or 'other'}")
    return Job(
        numbers[finding],
        finding,
        words.label(finding.info),
        words.location(work, finding),
        action,
        change,
        position or camera,
        kind,
        notes,
    )
