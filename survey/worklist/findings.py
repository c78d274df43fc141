"""Findings: pieces of damage with lasting ids, as the model saw them and as the reviewers left them.

`report/page/worklist.js` has the same rules for a review.
"""

import hashlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...data.classes import Classes, ClassInfo, DamageKind
from ...utils.boxes import NO_STRING
from ..records import Record, RunPlan
from .edits import CONFIRMED, DISPUTED, REJECTED, SEVERITIES, UNREVIEWED, Edit, Replay, photo_key, strings_of
from .tracking import follow


@dataclass(eq=False)
class Finding:
    id: str
    record: int
    """The photo or frame that shows it best."""
    box: Sequence[float]
    detected_as: str
    info: ClassInfo
    """Of its class, as the reviewers left it."""
    confidence: float | None
    """None where a reviewer marked it."""
    detection: int | None = None
    """Its index among that record's detections."""
    sightings: list[tuple[int, int]] = field(default_factory=list)
    """(record, detection) for every frame that it was followed through."""
    marked_on: int = NO_STRING
    """A mark's `string_id`."""
    decision: str = UNREVIEWED
    """On this view alone."""
    missing_on_string: int = 0
    severity: str = ""
    joined_to: "Finding | None" = None
    joined: "list[Finding]" = field(default_factory=list)

    def views(self, records: Sequence[Record]) -> list[tuple[int, Sequence[float]]]:
        """(record, box) wherever it shows."""
        seen = ((number, records[number].detections[index].box) for number, index in self.sightings)
        return list(seen) if self.sightings else [(self.record, self.box)]

    def strings(self, records: Sequence[Record]) -> list[tuple[int, int]]:
        """(record, string_id) wherever it shows."""
        seen = [(number, records[number].detections[index].string_id) for number, index in self.sightings]
        return seen or [(self.record, self.marked_on)]

    @property
    def lead(self) -> "Finding":
        """The one that gives its group a row, and a tower."""
        return self.joined_to or self

    @property
    def group(self) -> "list[Finding]":
        return [self.lead, *self.lead.joined]

    @property
    def class_name(self) -> str:
        return self.info.name

    @property
    def review(self) -> str:
        decisions = {each.decision for each in self.group}
        return next(each for each in (DISPUTED, CONFIRMED, REJECTED, UNREVIEWED) if each in decisions)

    @property
    def urgency(self) -> tuple[bool, int, float]:
        return self.decision != REJECTED, SEVERITIES.index(self.severity), self.confidence or 1

    def opinions(self, review: Replay, kind: str) -> list[Edit]:
        """On any member of its group."""
        return [edit for each in self.group for edit in review.opinions(kind, each.id)]

    def comment(self, review: Replay) -> str:
        """All the group's, each with its author where there are several."""
        authors = {edit.value: edit.author for edit in self.opinions(review, "comment") if edit.value}
        is_shared = len(set(authors.values())) > 1
        return "\n".join(f"{author}: {text}" if is_shared else text for text, author in authors.items())


def gather_findings(records: Sequence[Record], plan: RunPlan, review: Replay) -> list[Finding]:
    classes = review.classes(plan.classes)
    by_id = {finding.id: finding for finding in _of_the_model(records, plan)}
    for finding in _of_the_reviewers(records, plan.classes, classes, review):
        by_id.setdefault(finding.id, finding)
    for finding in by_id.values():
        said = {edit.value for edit in review.opinions("decision", finding.id)} - {UNREVIEWED}
        finding.decision = DISPUTED if len(said) > 1 else min(said, default=UNREVIEWED)
    for ids in review.groups():
        # A rejected finding leaves its group, so that rejecting one view never hides another.
        members = [by_id[key] for key in ids if key in by_id and by_id[key].decision != REJECTED]
        for member in members[1:]:
            member.joined_to = members[0]
            members[0].joined.append(member)
    leads = [finding for finding in by_id.values() if not finding.joined_to]
    for lead in leads:
        _give_one_class(lead, classes, review)
    _count_missing_discs(list(by_id.values()), records)
    for lead in leads:
        _give_one_severity(lead, review)
    return list(by_id.values())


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


def _of_the_reviewers(
    records: Sequence[Record], model_classes: Classes, classes: Mapping[str, ClassInfo], review: Replay
) -> Iterator[Finding]:
    numbers = {photo_key(record): number for number, record in enumerate(records) if all(record.size)}
    for edit in review.of_kind("mark"):
        if edit.photo in numbers:
            number, info = numbers[edit.photo], classes[edit.value.lower()]
            string_id = _string_under(edit, records[number], model_classes)
            yield Finding(edit.target, number, edit.box, info.name, info, None, marked_on=string_id)


def _string_under(mark: Edit, record: Record, classes: Classes) -> int:
    """The one that the mark names, or else the nearest of those around its centre."""
    strings = strings_of(record, classes)
    if mark.string in strings:
        return strings[mark.string].string_id
    x, y = (mark.box[0] + mark.box[2]) / 2, (mark.box[1] + mark.box[3]) / 2
    around = []
    for each in strings.values():
        x1, y1, x2, y2 = map(round, each.box)
        if x1 <= x <= x2 and y1 <= y <= y2:
            around.append((math.hypot(x1 + x2 - 2 * x, y1 + y2 - 2 * y), each.string_id))
    return min(around)[1] if around else NO_STRING


def _give_one_class(lead: Finding, classes: Mapping[str, ClassInfo], review: Replay) -> None:
    """The latest that was chosen, or else the worst that the group has."""
    if chosen := sorted(lead.opinions(review, "class"), key=lambda edit: edit.at):
        info = classes[chosen[-1].value.lower()]
    else:
        info = max((each.info for each in lead.group), key=lambda info: SEVERITIES.index(info.severity))
    for each in lead.group:
        each.info = info


def _count_missing_discs(findings: Sequence[Finding], records: Sequence[Record]) -> None:
    """On each finding's own photo. In a video, other findings are there too, whichever frame is their best."""
    missing = [each for each in findings if each.info.kind == DamageKind.MISSING and each.decision != REJECTED]
    on_string = defaultdict(set)
    for finding in missing:
        for seen in finding.strings(records):
            on_string[seen].add(finding.lead)
    for finding in missing:
        own = next(seen for seen in finding.strings(records) if seen[0] == finding.record)
        finding.missing_on_string = 1 if own[1] == NO_STRING else len(on_string[own])


def _give_one_severity(lead: Finding, review: Replay) -> None:
    """The worst that a reviewer stands by, or else the worst that any of its photos suggests."""
    suggested = "critical" if any(each.missing_on_string > 1 for each in lead.group) else lead.info.severity
    severity = max((edit.value for edit in lead.opinions(review, "severity")), key=SEVERITIES.index, default=suggested)
    for each in lead.group:
        each.severity = severity
