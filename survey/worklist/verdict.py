"""What a tower's photos allow us to say of it. What wasn't judged never counts as sound.

`report/page/verdict.js` gives the same status.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ...data.classes import can_judge
from ..records import Record, RunPlan, Status
from .coverage import FEWEST_STRINGS, Coverage

# The first of these that any of a video's frames has stands for it: one blurred frame among sharp ones is no loss.
PRECEDENCE = (Status.UNREADABLE, Status.READ, Status.BLURRED, Status.DARK)
ILLEGIBLE = Status.BLURRED, Status.DARK


class TowerStatus(StrEnum):
    DAMAGE = "damage found"
    SOUND = "no damage found"
    FLY_AGAIN = "fly again"
    NOT_INSPECTED = "not inspected"


class Reason(NamedTuple):
    key: str
    """In the `reason` section of the table of words."""
    values: Mapping[str, object] = {}


class Verdict(NamedTuple):
    status: TowerStatus
    reasons: list[Reason]


@dataclass(frozen=True)
class Grounds:
    """All that a tower's verdict rests on, but for its findings."""

    files: Counter[Status]
    coverage: Coverage | None = None
    """None where there is nothing to count strings by: neither a disc reader nor a number in the list."""
    listed_strings: int | None = None
    strays: int = 0
    """Photos with damage and no position that were taken just before or after its own."""
    rivals: int = 0
    """Findings at another site that may be its own."""
    signer: str = ""


def tower_verdict(plan: RunPlan, grounds: Grounds, findings: int) -> Verdict:
    """`findings` counts those that are not rejected."""
    files, coverage = grounds.files, grounds.coverage
    was_seen = bool(files or (coverage and any(coverage)))
    lacks = _lacks(coverage, grounds.listed_strings) if coverage and (files[Status.READ] or any(coverage)) else []
    # Strings that were all read make up for blurred photos, unless those are most of what was flown.
    is_mostly_read = sum(files[each] for each in ILLEGIBLE) < files[Status.READ]
    is_covered = coverage and coverage.read and not lacks and (grounds.listed_strings or is_mostly_read)
    faulty = [each for each in files if each.is_unjudged and not (is_covered and each in ILLEGIBLE)]
    faults = [_counted(status, files[status]) for status in sorted(faulty)]
    if findings:
        return Verdict(
            TowerStatus.DAMAGE, [_counted("findings", findings), *([] if grounds.signer else faults + lacks)]
        )
    if not was_seen:
        return Verdict(TowerStatus.NOT_INSPECTED, [Reason("no_photo")])
    if grounds.signer:
        return Verdict(TowerStatus.SOUND, [Reason("signed", {"author": grounds.signer})])
    if not can_judge(plan.classes):
        return Verdict(TowerStatus.NOT_INSPECTED, [Reason("no_damage_class")])
    if plan.options["classes"]:
        return Verdict(TowerStatus.NOT_INSPECTED, [Reason("filtered", {"classes": ", ".join(plan.options["classes"])})])
    doubts = [_counted(key, count) for key, count in (("strays", grounds.strays), ("rivals", grounds.rivals)) if count]
    if doubts or any(status.needs_another_flight for status in faulty) or (lacks and not faults):
        return Verdict(TowerStatus.FLY_AGAIN, faults + doubts + lacks)
    if faults:
        return Verdict(TowerStatus.NOT_INSPECTED, faults)
    if coverage and coverage.read:
        return Verdict(TowerStatus.SOUND, [_counted("strings_read", coverage.read)])
    if files[Status.READ]:
        return Verdict(TowerStatus.SOUND, [_counted("files_read", files[Status.READ])])
    return Verdict(TowerStatus.FLY_AGAIN, [Reason("no_string" if files[Status.NO_STRING] else "no_visible_light")])


def _lacks(coverage: Coverage, listed: int | None) -> list[Reason]:
    lacks = [_counted("unread", coverage.unread)] if coverage.unread else []
    if coverage.read < (needed := listed or FEWEST_STRINGS):
        lacks.insert(
            0, Reason("fewer_than_listed" if listed else "too_few", {"count": coverage.read, "needed": needed})
        )
        lacks += [_counted("doubtful", coverage.doubtful)] if coverage.doubtful else []
        lacks += [_counted("unplaced", coverage.unplaced)] if coverage.unplaced > 1 else []
    return lacks


def _counted(key: str, count: int) -> Reason:
    return Reason(key, {"count": count})


def file_statuses(records: Iterable[Record]) -> Counter[Status]:
    by_file = defaultdict(set)
    for record in records:
        by_file[record.file].add(record.status)
    return Counter(next((each for each in PRECEDENCE if each in seen), min(seen)) for seen in by_file.values())
