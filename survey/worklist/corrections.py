"""What a review changes about towers: which photos are theirs, and which still speak for them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ...data.classes import Classes
from ..assets.strings import WHOLE
from ..assets.structures import NOWHERE
from ..records import Record, Status
from .coverage import StringView
from .edits import CHECKED, REJECTED, Replay, photo_key, string_key, strings_of
from .finding import Finding
from .inventory import Inventory
from .sites import Site


@dataclass(frozen=True)
class Corrections:
    before: dict[Site, Site]
    """Each site as the photos' own positions have it, from which the page starts."""
    evidence: dict[int, Record | None]
    """The records that count otherwise than the model left them; None for one that doesn't count."""
    strings: dict[Site, list[StringView]]
    """The sightings that count for each site."""


def tower_keys(sites: Sequence[Site]) -> dict[str, Site]:
    """How an edit names each listed tower: by its id, with its line, and with its position if that is not enough."""
    towers = [(f"{site.line}/{site.id}" if site.line else site.id, site) for site in sites if site.kind == "tower"]
    counts = Counter(key for key, _ in towers)
    return {key if counts[key] == 1 else f"{key} {site.position}": site for key, site in towers}


def sign_off_keys(sites: Sequence[Site]) -> dict[Site, str]:
    """An unlisted site goes by its position, since its number changes with the tower list."""
    unlisted = {site: "{:.4f},{:.4f}".format(*site.position) for site in sites if site.kind == "site" and site.position}
    return unlisted | {site: key for key, site in tower_keys(sites).items()}


def moved_photos(sites: Sequence[Site], records: Sequence[Record], review: Replay) -> dict[int, Site]:
    towers = tower_keys(sites)
    given = {edit.target: towers.get(review.latest("tower", edit.target)) for edit in review.of_kind("tower")}
    return {n: tower for n, record in enumerate(records if given else ()) if (tower := given.get(photo_key(record)))}


def correct_sites(
    inventory: Inventory,
    records: Sequence[Record],
    classes: Classes,
    findings: Sequence[Finding],
    review: Replay,
    moves: Mapping[int, Site],
) -> Corrections:
    """Changes the inventory's sites, whose `doubts` have every photo that would be one if it showed damage."""
    sites = inventory.sites
    before = {site: replace(site) for site in sites}
    for site in sites:
        site.records = [number for number in site.records if number not in moves]
    for number, tower in moves.items():
        tower.records.append(number)

    unplaced = (each for each in findings if each.review != REJECTED and each.lead.site.kind == "unknown")
    with_damage = {number for each in unplaced for number, _ in each.views(records)}

    def is_doubt(number: int) -> bool:
        if number in moves:
            return bool(records[number].route)
        return records[number].status.is_unjudged or number in with_damage

    for site in sites:
        site.doubts = list(filter(is_doubt, site.doubts))

    evidence: dict[int, Record | None] = {}
    for number, record in enumerate(records if review.of_kind("string") else ()):
        checks = {review.latest("string", key) for key in strings_of(record, classes)}
        if record.status == Status.READ and checks == {REJECTED}:
            evidence[number] = replace(record, status=Status.NO_STRING)
    # A finding that is joined to another tower's says that its photo shows that tower, so it can't clear its own.
    for each in findings:
        if each.site is not each.lead.site and records[each.record].status == Status.READ:
            evidence[each.record] = None
    strings = _counted_strings(inventory, records, review, moves, {n for n, each in evidence.items() if each is None})
    at_work = {*strings, *(each.site for each in findings)}
    sites[:] = [site for site in sites if site.kind == "tower" or site.records or site.doubts or site in at_work]
    return Corrections(before, evidence, strings)


def _counted_strings(
    inventory: Inventory,
    records: Sequence[Record],
    review: Replay,
    moves: Mapping[int, Site],
    left_out: Collection[int],
) -> dict[Site, list[StringView]]:
    counted, has_checks = defaultdict(list), bool(review.of_kind("string"))
    for view, site, index in zip(inventory.views, inventory.string_sites, inventory.seen.index.tolist(), strict=True):
        record = records[view.record]
        check = review.latest("string", string_key(record, record.detections[index])) if has_checks else ""
        if check == CHECKED:
            view = view._replace(ends=WHOLE, is_certain=True)
        if view.record in moves:
            view = view._replace(string=view.string if moves[view.record] is site else NOWHERE, is_doubtful=False)
        if check != REJECTED and view.record not in left_out:
            counted[moves.get(view.record, site)].append(view)
    return dict(counted)
