"""Findings: pieces of damage with lasting ids, as the model saw them and as a reviewer left them."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...utils.boxes import NO_STRING, Detections
from ...utils.names import ids_by_name
from ..records import Record, string_id, string_of_each
from .review import REJECTED, SEVERITIES, UNREVIEWED, Edit, Review
from .tracking import follow

_MISSING_DISC = "defect"
_USUAL_SEVERITY = {_MISSING_DISC: "high", "broken": "medium", "flashover": "low"}


@dataclass(eq=False)
class Finding:
    id: str
    record: int
    """The photo or frame that shows it best."""
    box: Sequence[float]
    detected_as: str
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
        seen = [(number, records[number].finds[detection][:4]) for number, detection in self.sightings]
        return seen or [(self.record, self.box)]

    @property
    def class_name(self) -> str:
        return self.edit.class_name or self.detected_as

    @property
    def review(self) -> str:
        return self.edit.decision or (self.joined_to and self.joined_to.edit.decision) or UNREVIEWED

    @property
    def suggested_severity(self) -> str:
        return "critical" if self.missing_on_string > 1 else usual_severity(self.class_name)

    @property
    def severity(self) -> str:
        """A reviewer's word, or else the worst that any of its photos suggests."""
        group = [self, *self.joined]
        chosen = [each.edit.severity for each in group if each.edit.severity]
        return self.edit.severity or max(chosen or [each.suggested_severity for each in group], key=SEVERITIES.index)

    @property
    def urgency(self) -> tuple[bool, int, float]:
        return self.review != REJECTED, SEVERITIES.index(self.severity), self.confidence or 1


def usual_severity(class_name: str) -> str:
    return _USUAL_SEVERITY.get(class_name.casefold(), "medium")


def gather_findings(records: Sequence[Record], names: Sequence[str], review: Review) -> list[Finding]:
    findings = [*_of_the_model(records, names), *_of_the_reviewer(records, review)]
    by_id = {finding.id: finding for finding in findings}
    for finding in findings:
        finding.edit = review.get(finding.id, finding.edit)
    _count_missing_discs(findings, records, names)
    for finding in findings:
        _join(finding, by_id.get(finding.edit.same_as))
    return findings


def _of_the_model(records: Sequence[Record], names: Sequence[str]) -> Iterator[Finding]:
    strings_id = string_id(names)
    for _, group in itertools.groupby(range(len(records)), lambda number: records[number].file):
        numbers = list(group)
        if len(numbers) == 1:
            tracks = [[(0, index)] for index, row in enumerate(records[numbers[0]].finds) if row[4] != strings_id]
        else:
            tracks = follow([records[number] for number in numbers], strings_id)
        for track in tracks:
            sightings = [(numbers[index], detection) for index, detection in track]
            best, detection = max(sightings, key=lambda pair: records[pair[0]].finds[pair[1]][5])
            record, (*box, class_id, confidence) = records[best], records[best].finds[detection]
            # From what was seen and not from a count, so that another run over the same photos agrees.
            seen = record.file, record.frame, names[int(class_id)], [round(value) for value in box]
            key = hashlib.sha256(ascii(seen).encode()).hexdigest()[:12]
            # A letter first, or a spreadsheet would read some ids as numbers.
            yield Finding(f"f{key}", best, box, names[int(class_id)], confidence, detection, sightings)


def _of_the_reviewer(records: Sequence[Record], review: Review) -> Iterator[Finding]:
    numbers = {(record.file, record.frame): number for number, record in enumerate(records) if all(record.size)}
    for key, edit in review.items():
        if edit.box and (edit.file, edit.frame) in numbers:
            yield Finding(key, numbers[edit.file, edit.frame], edit.box, edit.class_name, None)


def _count_missing_discs(findings: Sequence[Finding], records: Sequence[Record], names: Sequence[str]) -> None:
    """On each finding's own photo. In a video, other findings are there too, whichever frame is their best."""
    missing = [each for each in findings if each.class_name.casefold() == _MISSING_DISC and each.review != REJECTED]
    on_record: dict[int, list[tuple[Finding, Sequence[float]]]] = {finding.record: [] for finding in missing}
    for finding in missing:
        for number, box in finding.views(records):
            on_record.get(number, []).append((finding, box))
    strings_id, missing_id = string_id(names), ids_by_name([_MISSING_DISC], names)[0]
    for number, pairs in on_record.items():
        owners = [NO_STRING]
        if len(pairs) > 1:
            detections = records[number].found
            gaps = Detections.of([box for _, box in pairs], [missing_id] * len(pairs))
            owners = string_of_each(
                Detections.joined([gaps, detections[detections.class_id == strings_id]]), strings_id
            ).tolist()
        counts = Counter(owners[: len(pairs)])
        for (finding, _), owner in zip(pairs, owners, strict=False):
            if finding.record == number:
                finding.missing_on_string = 1 if owner == NO_STRING else counts[owner]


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
