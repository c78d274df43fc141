"""The words that a crew reads. Each language is one table in `words/`, which the page's scripts read too."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data.classes import ClassInfo
from ...utils.yaml_files import read_yaml
from ..assets.layout import Layout, Mounting
from ..worklist.assembly import WorkList
from ..worklist.finding import Finding
from ..worklist.sites import Site
from ..worklist.verdict import Verdict

_SAYS_NOTHING = re.compile(
    r"(photo|image|img|picture|pic|video|flight|input|source|data)s?|dcim|media|jpe?g|in|val|test|train|\d{3}\w{5}|",
    re.IGNORECASE,
)
_LEVEL_NAMES = {2: ("upper", "lower"), 3: ("top", "middle", "bottom")}


@functools.cache
def word_table(language: str = "en") -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words") / f"{language}.yaml")


@dataclass(frozen=True)
class Wording:
    language: str = "en"

    def __call__(self, key: str, **values: object) -> str:
        """`key` is `section.name`. An entry that is a pair has the form for a `count` of one, and that for others."""
        section, _, name = key.partition(".")
        entry = word_table(self.language)[section][name]
        return str(entry[values["count"] != 1] if isinstance(entry, list) else entry).format(**values)

    def label(self, info: ClassInfo) -> str:
        """A model's own label stays as its owner wrote it."""
        return str(word_table(self.language)["label"].get(info.title, info.title))

    def reason(self, verdict: Verdict) -> str:
        return self("page.semicolon").join(self(f"reason.{each.key}", **each.values) for each in verdict.reasons)

    def site(self, site: Site, has_towers: bool = True) -> str:
        if site.kind == "unknown":
            return self("site.unknown")
        if site.kind == "site":
            return self("site.unlisted" if has_towers else "site.site", number=site.id.split()[-1])
        if re.search(rf"(?<![0-9A-Za-z]){re.escape(site.id)}(?![0-9A-Za-z])", site.name):
            title = site.name
        else:
            title = f"{site.id} {site.name}".strip()
        return dotted(self("site.tower", id=title) if title[:1].isdigit() else title, site.line)

    def mounting(self, layout: Layout, mounting: Mounting) -> str:
        parts = [self("where.string", number=mounting.number)]
        if mounting.side:
            is_middle = mounting.side == "middle"
            parts.append(
                self("where.middle_phase") if is_middle else self("where.side", side=self(f"compass.{mounting.side}"))
            )
        if mounting.level:
            name = _LEVEL_NAMES[layout.levels][mounting.level - 1] if layout.levels in _LEVEL_NAMES else "level"
            parts.append(self(f"where.{name}", level=mounting.level, levels=layout.levels))
        if mounting.towards:
            parts.append(self("where.towards", id=mounting.towards))
        elif mounting.heading:
            parts.append(self("where.heading", side=self(f"compass.{mounting.heading}")))
        return self("page.comma").join(parts)

    def location(self, work: WorkList, finding: Finding) -> str:
        mounted = work.inventory.mounting_of(finding.placed.spot if finding.placed else None)
        return self.mounting(*mounted) if mounted else ""

    def disc(self, finding: Finding) -> str:
        disc, discs = finding.numbering
        return self("finding.disc" if discs else "finding.disc_alone", disc=disc, discs=discs) if disc else ""

    def diagram(self, layout: Layout) -> dict[str, str]:
        """Its caption, and the labels of its two sides."""
        ahead, left, right = (self(f"compass.{each}") for each in (layout.ahead, layout.left, layout.right))
        return {
            "caption": self("where.plan" if layout.is_plan else "where.elevation", side=ahead),
            "left": left,
            "right": right,
        }

    def period(self, work: WorkList) -> str:
        days = work.days
        return self("page.range", first=days[0], last=days[-1]) if len(days) > 1 else "".join(days)

    def title(self, work: WorkList) -> str:
        """The source folder's name or, where any flight's folder might have that name, what was flown."""
        if not _SAYS_NOTHING.fullmatch(name := Path(work.plan.base).name):
            return name
        towers = [site for site in work.sites if site.kind == "tower" and site.records]
        lines = list(dict.fromkeys(site.line for site in towers))
        if len(towers) == 1:
            return self.site(towers[0])
        if len(lines) == 1:
            return dotted(lines[0], self("site.towers", first=towers[0].id, last=towers[-1].id))
        return ", ".join(filter(None, lines[:4])) + "…" * (len(lines) > 4)


ENGLISH = Wording()
"""For the CSV and GIS files, which programs read."""


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))
