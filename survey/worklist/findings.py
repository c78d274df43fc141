"""Findings: pieces of damage with lasting ids, as the model saw them and as a reviewer left them."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...data.association import with_string_ids
from ...data.classes import Classes, ClassInfo, DamageKind, Role, has_role
from ...utils.boxes import NO_STRING, Detections
from ..records import Record, RunPlan
from .review import REJECTED, SEVERITIES, UNREVIEWED, Edit, Review
from .tracking import follow


@dataclass(eq=False)
class Finding:
    id: str
    record: int
    """The photo or frame that shows it best."""
    box: Sequence[float]
    detected_as: str
    info: ClassInfo
    """Of its class, as a reviewer left it."""
    confidence: float | None
    """None where a reviewer marked it."""
    detection: int | None = None
    """Its index among that record's detections."""
    sightings: list[tuple[int, int]] = field(default_factory=list)
    """(record, detection) for every frame that it was followed through."""
    edit: Edit = field(default_factory=Edit)
    missing_on_string: int = 0
    joined_to: "Finding | None" = None
    joined: "list[Finding]" = field(default_factory=list)

    def views(self, records: Sequence[Record]) -> list[tuple[int, Sequence[float]]]:
        """(record, box) wherever it shows."""
        seen = ((number, records[number].detections[index].box) for number, index in self.sightings)
        return list(seen) if self.sightings else [(self.record, self.box)]

    @property
    def class_name(self) -> str:
        return self.edit.class_name or self.detected_as

    @property
    def review(self) -> str:
        return self.edit.decision or (self.joined_to and self.joined_to.edit.decision) or UNREVIEWED

    @property
    def suggested_severity(self) -> str:
        return "critical" if self.missing_on_string > 1 else self.info.severity

    @property
    def severity(self) -> str:
        """A reviewer's word, or else the worst that any of its photos suggests."""
        group = [self, *self.joined]
        chosen = [each.edit.severity for each in group if each.edit.severity]
        return self.edit.severity or max(chosen or [each.suggested_severity for each in group], key=SEVERITIES.index)

    @property
    def urgency(self) -> tuple[bool, int, float]:
        return self.review != REJECTED, SEVERITIES.index(self.severity), self.confidence or 1


def gather_findings(records: Sequence[Record], plan: RunPlan, review: Review) -> list[Finding]:
    by_name = {each.name: each for each in plan.classes}
    findings = [*_of_the_model(records, plan), *_of_the_reviewer(records, by_name, review)]
    by_id = {finding.id: finding for finding in findings}
    for finding in findings:
        finding.edit = review.get(finding.id, finding.edit)
        finding.info = by_name[finding.class_name]
    _count_missing_discs(findings, records, plan.classes)
    for finding in findings:
        _join(finding, by_id.get(finding.edit.same_as))
    return findings


def _of_the_model(records: Sequence[Record], plan: RunPlan) -> Iterator[Finding]:
    for _, group in itertools.groupby(range(len(records)), lambda number: records[number].file):
        numbers = list(group)
        if len(numbers) == 1:
            rows = enumerate(records[numbers[0]].detections)
            tracks = [[(0, index)] for index, each in rows if each.class_id in plan.finding_classes]
        else:
            tracks = follow([records[number] for number in numbers], plan.classes, plan.finding_classes)
        for track in tracks:
            sightings = [(numbers[frame], index) for frame, index in track]
            best, index = max(sightings, key=lambda pair: records[pair[0]].detections[pair[1]].confidence)
            record, detection = records[best], records[best].detections[index]
            info = plan.classes[detection.class_id]
            # From what was seen and not from a count, so that another run over the same photos agrees.
            seen = record.file, record.frame, info.name, [round(value) for value in detection.box]
            key = hashlib.sha256(ascii(seen).encode()).hexdigest()[:12]
            # A letter first, or a spreadsheet would read some ids as numbers.
            yield Finding(f"f{key}", best, detection.box, info.name, info, detection.confidence, index, sightings)


def _of_the_reviewer(records: Sequence[Record], classes: Mapping[str, ClassInfo], review: Review) -> Iterator[Finding]:
    numbers = {(record.file, record.frame): number for number, record in enumerate(records) if all(record.size)}
    for key, edit in review.items():
        if edit.box and (edit.file, edit.frame) in numbers:
            yield Finding(
                key, numbers[edit.file, edit.frame], edit.box, edit.class_name, classes[edit.class_name], None
            )


def _count_missing_discs(findings: Sequence[Finding], records: Sequence[Record], classes: Classes) -> None:
    """On each finding's own photo. In a video, other findings are there too, whichever frame is their best."""
    missing = [each for each in findings if each.info.kind == DamageKind.MISSING and each.review != REJECTED]
    on_record: dict[int, list[tuple[Finding, int]]] = {finding.record: [] for finding in missing}
    for finding in missing:
        seen = [(number, records[number].detections[index].string_id) for number, index in finding.sightings]
        for number, string_id in seen or [(finding.record, _string_under(finding, records[finding.record], classes))]:
            on_record.get(number, []).append((finding, string_id))
    for number, pairs in on_record.items():
        counts = Counter(string_id for _, string_id in pairs)
        for finding, string_id in pairs:
            if finding.record == number:
                finding.missing_on_string = 1 if string_id == NO_STRING else counts[string_id]


def _string_under(marked: Finding, record: Record, classes: Classes) -> int:
    """The `string_id` for a box that a reviewer drew."""
    detections = record.as_detections()
    strings = detections[has_role(classes, Role.STRING)[detections.class_id]]
    box = Detections.of([marked.box], [classes.index(marked.info)])
    index = with_string_ids(Detections.joined([box, strings]), classes).string_id[0]
    return NO_STRING if index == NO_STRING else int(strings.string_id[index])


def _join(finding: Finding, other: Finding | None) -> None:
    """A rejected finding joins nothing, so that rejecting one view never hides another."""
    if other is None or REJECTED in (finding.edit.decision, other.edit.decision):
        return
    own, leader = finding.joined_to or finding, other.joined_to or other
    if own is not leader:
        leader.joined += [own, *own.joined]
        for member in (own, *own.joined):
            member.joined_to = leader
        own.joined = []
        leader.edit = replace(leader.edit, decision=leader.edit.decision or own.edit.decision)
