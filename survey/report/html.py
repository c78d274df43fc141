"""`report.html`: one page with its data, style and scripts inside, which needs only its folder of images."""

import re
from pathlib import Path

import jinja2

from ...data.classes import can_judge
from ...utils.files import write_atomic
from ..worklist.assembly import WorkList
from .page_data import page_data, site_title
from .wording import word_table, words

PAGE = "report.html"
_SAYS_NOTHING = re.compile(
    r"(photo|image|img|picture|pic|video|flight|input|source|data)s?|dcim|media|jpe?g|in|val|test|train|\d{3}\w{5}|",
    re.IGNORECASE,
)


def write_page(folder: Path, work: WorkList) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("page"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    days = sorted({record.capture.time[:10] for record in work.records if record.capture.time})
    period = words("page.range", first=days[0], last=days[-1]) if len(days) > 1 else "".join(days)
    title = _title(work)
    page = environment.get_template(PAGE).render(
        title=title or words("page.kind"),
        kicker=" · ".join(filter(None, [title and words("page.kind"), period])),
        options=work.plan.options,
        can_judge=can_judge(work.plan.classes),
        weights=Path(work.plan.options["weights"]).stem,
        flight=page_data(folder, work) | {"name": " ".join([title, *days[:1]]), "words": word_table()},
        words=words,
    )
    write_atomic(folder / PAGE, page.encode(errors="replace"))


def _title(work: WorkList) -> str:
    """The source folder's name or, where any flight's folder might have that name, what was flown."""
    if not _SAYS_NOTHING.fullmatch(name := Path(work.plan.base).name):
        return name
    towers = [site for site in work.sites if site.kind == "tower" and site.records]
    lines = list(dict.fromkeys(site.line for site in towers))
    if len(towers) == 1:
        return site_title(towers[0], has_towers=True)
    if len(lines) == 1:
        return " · ".join(filter(None, [lines[0], words("site.towers", first=towers[0].id, last=towers[-1].id)]))
    return ", ".join(filter(None, lines[:4])) + "…" * (len(lines) > 4)
