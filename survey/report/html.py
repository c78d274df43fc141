"""`report.html`: one page with its data, style and scripts inside, which needs only its folder of images."""

from pathlib import Path

import jinja2

from ...data.classes import can_judge
from ...utils.files import write_atomic
from ..worklist.assembly import WorkList
from .comparison import Comparison
from .page_data import page_data
from .wording import Wording, dotted, word_table

PAGE = "report.html"


def write_page(folder: Path, work: WorkList, comparison: Comparison | None) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("page"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    words = Wording(work.settings.language)
    title, period = words.title(work), words.period(work)
    page = environment.get_template(PAGE).render(
        title=title or words("page.kind"),
        kicker=dotted(title and words("page.kind"), period),
        options=work.plan.options,
        can_judge=can_judge(work.plan.classes),
        weights=Path(work.plan.options["weights"]).stem,
        flight=page_data(folder, work, comparison)
        | {"name": " ".join([title, *work.days[:1]]), "words": word_table(words.language)},
        words=words,
        has_changes=comparison is not None,
    )
    write_atomic(folder / PAGE, page.encode(errors="replace"))
