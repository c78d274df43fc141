"""What a tower's photos allow us to say of it. What wasn't judged never counts as sound."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from ...data.classes import can_judge
from ..records import Record, RunPlan, Status

FAULTS = {
    Status.UNREADABLE: "damaged or cut short",
    Status.BLURRED: "too blurred to judge",
    Status.DARK: "too dark to judge",
    Status.UNSUPPORTED: "in a format that can't be read",
    Status.NOT_RUN: "not yet run",
}
# The first of these that any of a video's frames has stands for it: one blurred frame among sharp ones is no loss.
PRECEDENCE = (Status.UNREADABLE, Status.READ, Status.BLURRED, Status.DARK)


class TowerStatus(StrEnum):
    DAMAGE = "damage found"
    SOUND = "no damage found"
    FLY_AGAIN = "fly again"
    NOT_INSPECTED = "not inspected"


class Verdict(NamedTuple):
    status: TowerStatus
    reason: str


def tower_verdict(plan: RunPlan, records: Iterable[Record], findings: int, strays: int = 0) -> Verdict:
    """From the records that count for or against a tower, and its findings that are not rejected.

    `strays` counts the photos with damage and no position that were taken just before or after its own.
    """
    files = _file_statuses(records)
    faults = [f"{counted(files[status], 'file')} {words}" for status, words in FAULTS.items() if files[status]]
    if findings:
        return Verdict(TowerStatus.DAMAGE, "; ".join([counted(findings, "finding"), *faults]))
    if not files:
        return Verdict(TowerStatus.NOT_INSPECTED, "no photo was taken here")
    if not can_judge(plan.classes):
        return Verdict(TowerStatus.NOT_INSPECTED, "these weights know no damage on insulator strings")
    if plan.options["classes"]:
        return Verdict(TowerStatus.NOT_INSPECTED, f"--classes kept only {', '.join(plan.options['classes'])}")
    if strays:
        faults.append(f"damage shows on {counted(strays, 'photo')} with no position, taken at about the same time")
    if faults:
        must_fly = strays or any(files[status] and status.needs_another_flight for status in FAULTS)
        return Verdict(TowerStatus.FLY_AGAIN if must_fly else TowerStatus.NOT_INSPECTED, "; ".join(faults))
    if files[Status.READ]:
        return Verdict(TowerStatus.SOUND, f"strings were read in {counted(files[Status.READ], 'file')}")
    if files[Status.NO_STRING]:
        return Verdict(TowerStatus.FLY_AGAIN, "no insulator string was found")
    return Verdict(TowerStatus.FLY_AGAIN, "no visible-light photo was taken here")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _file_statuses(records: Iterable[Record]) -> Counter[Status]:
    by_file = defaultdict(set)
    for record in records:
        by_file[record.file].add(record.status)
    return Counter(next((each for each in PRECEDENCE if each in seen), min(seen)) for seen in by_file.values())
