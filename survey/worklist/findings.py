"""Findings: pieces of damage with lasting ids, as the model saw them and as the reviewers left them.

`report/page/worklist.js` has the same rules for a review.
"""

import hashlib
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...data.classes import Classes, ClassInfo, DamageKind
from ...utils.boxes import NO_STRING
from ..assets.tracking import follow
from ..records import Record, RunPlan
from .edits import DISPUTED, REJECTED, SEVERITIES, UNREVIEWED, Edit, Replay, photo_key, strings_of
from .finding import Finding
from .inventory import Inventory
from .joining import join, place
from .severity import severity_of
from .sites import Site


def model_findings(records: Sequence[Record], plan: RunPlan, inventory: Inventory) -> list[Finding]:
    findings = list({finding.id: finding for finding in _of_the_model(records, plan)}.values())
    place(findings, records, inventory)
    join(findings, inventory)
    return findings


def reviewed_findings(
    of_the_model: Sequence[Finding],
    records: Sequence[Record],
    plan: RunPlan,
    inventory: Inventory,
    review: Replay,
    moves: Mapping[int, Site],
    severities: Mapping[str, float],
) -> list[Finding]:
    """With the reviewers' marks. `moves` has the photos that they gave to towers."""
    classes, by_id = review.classes(plan.classes), {finding.id: finding for finding in of_the_model}
    marks = list(_of_the_reviewers(records, plan.classes, classes, review))
    place(marks, records, inventory)
    for finding in marks:
        by_id.setdefault(finding.id, finding)
    for finding in by_id.values():
        said = {edit.value for edit in review.opinions("decision", finding.id)} - {UNREVIEWED}
        finding.decision = DISPUTED if len(said) > 1 else min(said, default=UNREVIEWED)
        finding.site = moves.get(finding.record, finding.home)
    for lead, *others in _groups(by_id, review):
        lead.joined = others
        for member in others:
            member.joined_to = lead
    leads = [finding for finding in by_id.values() if not finding.joined_to]
    for lead in leads:
        _give_one_class(lead, classes, review)
    _count_missing_discs(list(by_id.values()), records)
    for lead in leads:
        _give_one_severity(lead, review, severities)
    return list(by_id.values())


def _groups(by_id: Mapping[str, Finding], review: Replay) -> Iterator[list[Finding]]:
    matched = defaultdict(list)
    for finding in sorted(by_id.values(), key=lambda each: (each.id != each.matched, each.id)):
        matched[finding.matched or finding.id, finding.site].append(finding.id)
    for ids in review.groups(each for each in matched.values() if len(each) > 1):
        # A rejected finding leaves its group, so that rejecting one view never hides another.
        parts = defaultdict(list)
        for finding in (by_id[key] for key in ids if key in by_id):
            parts[finding.decision == REJECTED and (finding.matched or finding.id)].append(finding)
        yield from parts.values()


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
            seen_as = detection.confidence, index, sightings, detection.string_id
            yield Finding(f"f{key}", best, detection.box, info.name, info, *seen_as)


def _of_the_reviewers(
    records: Sequence[Record], model_classes: Classes, classes: Mapping[str, ClassInfo], review: Replay
) -> Iterator[Finding]:
    numbers = {photo_key(record): number for number, record in enumerate(records) if all(record.size)}
    for edit in review.of_kind("mark"):
        if edit.photo in numbers:
            number, info = numbers[edit.photo], classes[edit.value.lower()]
            string_id = _string_under(edit, records[number], model_classes)
            yield Finding(edit.target, number, edit.box, info.name, info, None, string_id=string_id)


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
    on_string = defaultdict(list)
    for finding in missing:
        for seen in () if finding.is_weak else finding.strings(records):
            on_string[seen].append(finding)
    for finding in missing:
        is_alone = finding.string_id == NO_STRING or finding.is_weak
        beside = [finding] if is_alone else on_string[finding.record, finding.string_id]
        # A chain's number holds only on its own photo. Damage on an unknown chain counts against each.
        elsewhere = (each for each in beside if each.record == finding.record and finding.chain and each.chain)
        apart = {each for each in elsewhere if each.chain != finding.chain}
        finding.missing_on_string = len({each.lead for each in beside})
        finding.missing_on_chain = len({each.lead for each in beside if each not in apart})


def _give_one_severity(lead: Finding, review: Replay, table: Mapping[str, float]) -> None:
    """The worst that a reviewer stands by, or else the worst that any of its photos suggests."""
    missing, discs = max(each.missing_on_chain for each in lead.group), lead.numbering[1] or lead.chain_discs
    suggested: str = "critical" if missing > 1 else lead.info.severity
    if missing and discs:
        suggested = severity_of(missing, discs, table)
    severity = max((edit.value for edit in lead.opinions(review, "severity")), key=SEVERITIES.index, default=suggested)
    for each in lead.group:
        each.severity = severity
