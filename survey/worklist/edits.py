"""A review is a list of small edits. Two reviews merge by putting their edits together, so nothing is lost.

`report/page/edits.js` replays them in the same way, and a property test holds the two together.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, get_args

from msgspec import Meta

from ...data.classes import Classes, ClassInfo, Role, Severity
from ..records import Detection, Record

SEVERITIES: tuple[str, ...] = get_args(Severity)
CONFIRMED, REJECTED, DISPUTED, UNREVIEWED, CHECKED = "confirmed", "rejected", "disputed", "unreviewed", "checked"
SIGNED = "signed"


class EditRule(NamedTuple):
    target: Literal["finding", "string", "photo", "site", "name", "time"]
    value: Literal["decision", "severity", "check", "signature", "class", "finding", "tower", "text"] = "text"


# The page gets these two tables as data. A new kind needs a row here, and code that asks `Replay` for it.
EDIT_RULES = {
    "decision": EditRule("finding", "decision"),
    "severity": EditRule("finding", "severity"),
    "class": EditRule("finding", "class"),
    "comment": EditRule("finding"),
    "join": EditRule("finding", "finding"),
    "part": EditRule("finding"),
    "mark": EditRule("finding", "class"),
    "new_class": EditRule("name"),
    "string": EditRule("string", "check"),
    "tower": EditRule("photo", "tower"),
    "sign_off": EditRule("site", "signature"),
    "undo": EditRule("time"),
}
CHOICES: dict[str, Sequence[str]] = {
    "decision": (CONFIRMED, REJECTED, UNREVIEWED),
    "severity": SEVERITIES,
    "check": (CHECKED, REJECTED, UNREVIEWED),
    "signature": (SIGNED, UNREVIEWED),
}


@dataclass(frozen=True)
class Edit:
    kind: str
    target: str
    value: str = ""
    author: str = ""
    at: Annotated[int, Meta(ge=0, le=2**53 - 1)] = 0
    """Milliseconds since 1970. The edits of one action share it, and are undone together."""
    overrules: tuple[str, ...] = ()
    """The authors whose earlier word on this it sets aside."""
    # These three are a mark's.
    photo: str = ""
    string: str = ""
    box: tuple[float, ...] = ()


def photo_key(record: Record) -> str:
    return record.file if record.frame is None else f"{record.file}#{record.frame}"


def string_key(record: Record, string: Detection) -> str:
    """By its box and not its index, so that a check never passes to another string when the photos are run again."""
    return f"{photo_key(record)}@{','.join(str(round(value)) for value in string.box)}"


def strings_of(record: Record, classes: Classes) -> dict[str, Detection]:
    return {string_key(record, each): each for each in record.detections if classes[each.class_id].role == Role.STRING}


def merged(*reviews: Iterable[Edit]) -> list[Edit]:
    """Each edit once, in an order that doesn't depend on the reviews'."""
    edits = dict.fromkeys(edit for review in reviews for edit in review)
    return sorted(edits, key=lambda edit: (edit.at, edit.author))


class Replay:
    """What a review's edits, in their order, come to."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = edits
        undone = {(edit.author, edit.target) for edit in edits if edit.kind == "undo"}
        self._live = [edit for edit in edits if (edit.author, str(edit.at)) not in undone]
        self._opinions: dict[tuple[str, str], dict[str, Edit]] = defaultdict(dict)
        for edit in self._live:
            by_author = self._opinions[edit.kind, edit.target]
            for author in (edit.author, *edit.overrules):
                by_author.pop(author, None)
            by_author[edit.author] = edit

    def of_kind(self, *kinds: str) -> list[Edit]:
        return [edit for edit in self._live if edit.kind in kinds]

    def opinions(self, kind: str, target: str) -> list[Edit]:
        """Each author's last word that was not overruled, the latest last."""
        return list(self._opinions.get((kind, target), {}).values())

    def latest(self, kind: str, target: str) -> str:
        opinions = self.opinions(kind, target)
        return opinions[-1].value if opinions else ""

    def signer(self, site_key: str) -> str:
        opinions = self.opinions("sign_off", site_key)
        return opinions[-1].author if opinions and opinions[-1].value == SIGNED else ""

    def classes(self, of_the_model: Classes) -> dict[str, ClassInfo]:
        """Those that a finding can have, by name in lower case."""
        classes = {each.name.lower(): each for each in of_the_model if each.is_finding}
        for edit in self.edits:  # undone ones too, since another reviewer may have used them
            if edit.kind == "new_class":
                classes.setdefault(edit.target.lower(), ClassInfo(edit.target, Role.STANDALONE))
        return classes

    def groups(self, matched: Iterable[list[str]] = ()) -> list[list[str]]:
        """Starts from the matcher's. Joining puts two whole groups together, and parting takes out one member."""
        group_of = {key: group for group in matched for key in group}
        for edit in self.of_kind("join", "part"):
            own = group_of.setdefault(edit.target, [edit.target])
            if edit.kind == "part":
                own.remove(edit.target)
                del group_of[edit.target]
            elif (host := group_of.setdefault(edit.value, [edit.value])) is not own:
                host += own
                group_of |= dict.fromkeys(own, host)
        return [group for key, group in group_of.items() if group[0] == key]
