"""Scores a work list against the line that was flown."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from yolov5_ke.data.classes import DamageKind
from yolov5_ke.survey.worklist.assembly import WorkList
from yolov5_ke.survey.worklist.changes import ChangeKind, compare
from yolov5_ke.survey.worklist.finding import Finding
from yolov5_ke.survey.worklist.verdict import TowerStatus
from yolov5_ke.utils.earth import to_points

from .power_line import Camera, Pylon, in_view
from .rendered_flight import position_at

Defect = tuple[str, int, int]
"""The tower's id, the string's index and the disc's number."""
Tally = Counter[str]


@dataclass(frozen=True)
class Flown:
    pylons: list[Pylon]
    cameras: list[Camera]
    work: WorkList

    def defects(self) -> set[Defect]:
        return {
            (p.listed.id, n, disc) for p in self.pylons for n, each in enumerate(p.strings) for disc in each.missing
        }

    def truths(self) -> dict[Finding, Defect]:
        """The defect that each sighting of a missing disc shows. False positives are left out."""
        feet, truths = np.array([each.foot for each in self.pylons]), {}
        for finding in (each for each in self.work.findings if each.info.kind == DamageKind.MISSING):
            camera, centre, near = self.cameras[finding.record], np.reshape(finding.box, (2, 2)).mean(0), []
            for pylon in in_view(self.pylons, feet, camera):
                for index, string in enumerate(pylon.strings):
                    for disc in string.missing:
                        x, y, scale = camera.project(string.units[disc - 1])
                        near.append(
                            (np.hypot(*(centre - (x, y))) / (scale * pylon.disc), (pylon.listed.id, index, disc))
                        )
            if hits := [each for each in near if 0 <= each[0] < 0.45]:
                truths[finding] = min(hits)[1]
        return truths


def _rows(flown: Flown) -> tuple[dict[Finding, Defect], set[Defect]]:
    """The defect that most of each row's sightings show, and all the defects that were detected."""
    truths, votes = flown.truths(), defaultdict(list)
    for finding, defect in truths.items():
        votes[finding.lead].append(defect)
    return {lead: Counter(own).most_common(1)[0][0] for lead, own in votes.items()}, set(truths.values())


def score_flight(flown: Flown) -> Tally:
    (rows, detected), work = _rows(flown), flown.work
    by_id, tally = {each.listed.id: each for each in flown.pylons}, Tally()
    tally.update(defects=len(flown.defects()), detected=len(detected), rows=len(rows), sightings=len(flown.truths()))
    tally.update(hidden=len(detected - set(rows.values())), false_rows=len(work.open_findings) - len(rows))
    for lead, (tower, index, disc) in rows.items():
        tally.update(right_tower=int(lead.site.id == tower), numbered=int(bool(lead.numbering[0])))
        tally.update(right_disc=int(lead.numbering[0] == disc))
        if lead.placed and (spot := lead.placed.spot):
            points = to_points(
                [work.inventory.position_of(spot), position_at(*by_id[tower].strings[index].units[disc - 1, :2])]
            )
            metres = np.linalg.norm(points[0] - points[1])
            tally.update(
                placed=1,
                centimetres=round(100 * metres),
                within=int(metres <= work.inventory.strings.error[spot.string]),
            )
    damaged = {tower for tower, _, _ in detected}
    for site in (each for each in work.sites if each.id in by_id):
        read, true, status = work.coverage[site].read, len(by_id[site.id].strings), work.verdict(site, 0).status
        tally.update(
            towers=1, counted=int(read == true), overcounted=int(read > true), covered=int(status == TowerStatus.SOUND)
        )
        tally.update(wrongly_cleared=int(site.id in damaged and work.verdict(site).status == TowerStatus.SOUND))
    return tally


def score_changes(now: Flown, before: Flown) -> Tally:
    """Over the rows of true defects. `not seen again` is right for damage that is still there and was not detected."""
    (new_rows, detected), (old_rows, detected_before), present, tally = (
        _rows(now),
        _rows(before),
        now.defects(),
        Tally(),
    )
    for change in compare(now.work, before.work):
        new, old = (
            new_rows.get(change.now) if change.now else None,
            old_rows.get(change.before) if change.before else None,
        )
        if new or old:
            is_right = {
                ChangeKind.NEW: new not in detected_before,
                ChangeKind.STILL_OPEN: new == old,
                ChangeKind.REPAIRED: old not in present,
                ChangeKind.NOT_SEEN: old in present and old not in detected,
            }[change.kind]
            # A string with damage left on it is not whole, so it is never `repaired`.
            is_mixed = old is not None and old not in present and any(each[:2] == old[:2] for each in present)
            is_right |= change.kind == ChangeKind.NOT_SEEN and is_mixed
            tally.update({"changes": 1, "right_changes": int(is_right), f"wrongly {change.kind}": int(not is_right)})
    return tally
