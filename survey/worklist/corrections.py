"""What a review changes about towers: which photos are theirs, and which still speak for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...data.classes import Classes
from ..records import Record, Status
from .edits import REJECTED, Replay, photo_key, strings_of
from .findings import Finding
from .sites import Site


@dataclass(frozen=True)
class Corrections:
    before: dict[Site, Site]
    """Each site as the photos' own positions have it, from which the page starts."""
    evidence: dict[int, Record | None]
    """The records that count otherwise than the model left them; None for one that doesn't count."""


def tower_keys(sites: Sequence[Site]) -> dict[str, Site]:
    """How an edit names each listed tower: by its id, with its line, and with its position if that is not enough."""
    towers = [(f"{site.line}/{site.id}" if site.line else site.id, site) for site in sites if site.kind == "tower"]
    counts = Counter(key for key, _ in towers)
    return {key if counts[key] == 1 else f"{key} {site.position}": site for key, site in towers}


def correct_sites(
    sites: list[Site], records: Sequence[Record], classes: Classes, findings: Sequence[Finding], review: Replay
) -> Corrections:
    """Changes `sites`, whose `doubts` have every photo that would be one if it showed damage."""
    before, towers = {site: replace(site) for site in sites}, tower_keys(sites)
    given = {edit.target: towers.get(review.latest("tower", edit.target)) for edit in review.of_kind("tower")}
    moves = {number: tower for number, record in enumerate(records) if (tower := given.get(photo_key(record)))}
    for site in sites:
        site.records = [number for number in site.records if number not in moves]
    for number, tower in moves.items():
        tower.records.append(number)
    site_of = {number: site for site in sites for number in site.records}

    unplaced = (each for each in findings if each.review != REJECTED and site_of[each.lead.record].kind == "unknown")
    with_damage = {number for each in unplaced for number, _ in each.views(records)}

    def is_doubt(number: int) -> bool:
        if number in moves:
            return bool(records[number].route)
        return records[number].status.is_unjudged or number in with_damage

    for site in sites:
        site.doubts = list(filter(is_doubt, site.doubts))
    sites[:] = [site for site in sites if site.kind == "tower" or site.records or site.doubts]

    evidence: dict[int, Record | None] = {}
    for number, record in enumerate(records if review.of_kind("string") else ()):
        checks = {review.latest("string", key) for key in strings_of(record, classes)}
        if record.status == Status.READ and checks == {REJECTED}:
            evidence[number] = replace(record, status=Status.NO_STRING)
    # A finding that is joined to another tower's says that its photo shows that tower, so it can't clear its own.
    for each in findings:
        if site_of[each.record] != site_of[each.lead.record] and records[each.record].status == Status.READ:
            evidence[each.record] = None
    return Corrections(before, evidence)
