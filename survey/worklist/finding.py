"""One sighting of damage with a lasting id, and what its group of sightings comes to.

`report/page/worklist.js` has the same rules.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...data.classes import ClassInfo
from ...utils.boxes import NO_STRING
from ..assets.damage import Spot
from ..records import Record
from .edits import CONFIRMED, DISPUTED, REJECTED, SEVERITIES, UNREVIEWED, Edit, Replay
from .sites import Site

OUTVOTED_BY, WEAK_CONFIDENCE = 2, 0.4
CONTRADICTED, MOST_CONTRADICTIONS = 0.7, 3
"""What is left of a lone sighting's confidence for each clear photo that lacks it, and how many of those count."""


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
    string_id: int = NO_STRING
    """On its own photo."""
    home: Site = field(init=False)
    """Where the flight's geometry puts it."""
    rival: Site | None = None
    """Where else it may well be."""
    site: Site = field(init=False)
    """Its home, or the tower that a reviewer gave its photo to."""
    spot: Spot | None = None
    disc: int | None = None
    discs: int | None = None
    chain: int | None = None
    chain_discs: int | None = None
    """What most photos of its string count."""
    matched: str = ""
    """The id of the first of the findings that the matcher takes for one piece of damage, which may be its own."""
    suggested: "Finding | None" = None
    """Another that may be the same damage."""
    contradictions: int = 0
    """For a lone sighting: the other photos that show its string clearly, and not this."""
    decision: str = UNREVIEWED
    """On this view alone."""
    missing_on_string: int = 0
    missing_on_chain: int = 0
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
        return seen or [(self.record, self.string_id)]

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
        return self.decision != REJECTED, SEVERITIES.index(self.severity), self.joint_confidence or 1

    @property
    def joint_confidence(self) -> float | None:
        """Its group's. Photos share their faults, so each further one counts for half."""
        scores = sorted(each.confidence for each in self.group if each.confidence is not None)
        if len(scores) < 2:
            contradictions = min(max(each.contradictions for each in self.group), MOST_CONTRADICTIONS)
            return scores[0] * CONTRADICTED**contradictions if scores else None
        return 1 - (1 - scores[-1]) * math.prod(1 - each / 2 for each in scores[:-1])

    @property
    def is_outvoted(self) -> bool:
        """Whether it is probably false. It is still shown, but says nothing of the rest of its string."""
        return self.contradictions >= OUTVOTED_BY and len(self.group) == 1 and self.decision == UNREVIEWED

    @property
    def is_weak(self) -> bool:
        """Whether it is too unsure to make other damage on its string more severe."""
        is_lone = self.spot is not None and len(self.group) == 1 and self.decision == UNREVIEWED
        return self.is_outvoted or (is_lone and (self.confidence or 1) < WEAK_CONFIDENCE)

    @property
    def numbering(self) -> tuple[int | None, int | None]:
        """Its disc and its chain's count, by the vote of the views that count the chain as most photos do."""
        votes = Counter((each.disc, each.discs) for each in self.group if each.disc and each.discs == each.chain_discs)
        best = [key for key, count in votes.items() if count == max(votes.values())]
        discs, counts = {disc for disc, _ in best}, {count for _, count in best} or {self.lead.chain_discs}
        return discs.pop() if len(discs) == 1 else None, counts.pop() if len(counts) == 1 else None

    @property
    def other_site(self) -> Site | None:
        """Where its group may be instead, unless some view of it leaves no doubt."""
        return self.lead.rival if all(each.rival and each.site is each.home for each in self.group) else None

    @property
    def placed(self) -> "Finding | None":
        """The first of its group that is on a placed string of the group's site."""
        return next((each for each in self.group if each.spot and each.home is self.lead.site), None)

    @property
    def maybe_same_as(self) -> "Finding | None":
        others = (each.suggested.lead for each in self.group if each.suggested)
        return next((each for each in others if each is not self.lead and each.decision != REJECTED), None)

    def opinions(self, review: Replay, kind: str) -> list[Edit]:
        """On any member of its group."""
        return [edit for each in self.group for edit in review.opinions(kind, each.id)]

    def comment(self, review: Replay) -> str:
        """All the group's, each with its author where there are several."""
        authors = {edit.value: edit.author for edit in self.opinions(review, "comment") if edit.value}
        is_shared = len(set(authors.values())) > 1
        return "\n".join(f"{author}: {text}" if is_shared else text for text, author in authors.items())
