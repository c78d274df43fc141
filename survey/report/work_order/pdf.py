"""`work_order.pdf`: a cover, a summary, and a sheet for each tower that has damage."""

from collections import Counter
from pathlib import Path

from ...worklist.changes import ChangeKind
from ...worklist.verdict import TowerStatus
from ..wording import dotted
from .content import Job, TowerLine, WorkOrder
from .figures import PICTURES_HEIGHT, PICTURES_WIDTH, TONES, draw_diagram, draw_pictures
from .paper import ACCENT, BOTTOM, INK, LEFT, PALE, SOFT, TOP, WHITE, WIDTH, Colour, Paper

_MOST_UNVISITED = 30
"""Beyond this many, towers with no photo are only counted: a list may hold a whole network."""
_SIGNATURES_HEIGHT, _DIAGRAM = 26, (84, 56)


def write_pdf(path: Path, order: WorkOrder, run: Path) -> None:
    paper = Paper(dotted(order.words("order.kind"), order.title, order.words.period(order.work)))
    paper.set_title(paper.running_title.encode(errors="replace").decode())
    paper.set_lang(order.words("page.language"))
    paper.set_creation_date(order.dated)
    _cover(paper, order)
    _summary(paper, order)
    for tower in order.towers:
        if tower.jobs:
            _sheet(paper, order, tower, run)
    path.write_bytes(paper.output())


def _cover(paper: Paper, order: WorkOrder) -> None:
    words = order.words
    paper.add_page()
    paper.fill(0, 0, 210, 104, ACCENT)
    y = paper.put(LEFT, 42, words("page.kind"), WIDTH, 13, WHITE)
    y = paper.put(LEFT, y + 1, words("order.kind"), WIDTH, 32, WHITE, bold=True)
    paper.put(LEFT, y + 4, order.title, WIDTH, 16, WHITE, most_lines=3)
    y = 120
    for name, value in order.facts:
        paper.put(LEFT, y, name, 44, 10, SOFT)
        y = max(paper.put(LEFT + 46, y, value, WIDTH - 46, 11, most_lines=3), y + 5.3) + 2.5
        paper.rule(y)
        y += 3.5
    note = "\n".join(filter(None, [words("order.about"), words("page.translation")]))
    paper.put(LEFT, BOTTOM - paper.height_of(note, WIDTH, 8.5), note, WIDTH, 8.5, SOFT)


def _summary(paper: Paper, order: WorkOrder) -> None:
    words, towers = order.words, [each for each in order.towers if each.site.kind != "unknown"]
    paper.add_page()
    paper.start_section(words("order.summary"))
    y = paper.put(LEFT, TOP, words("order.summary"), WIDTH, 18, bold=True) + 3
    statuses = Counter(each.status for each in towers)
    y = _tiles(paper, y, words("tab.towers"), [(statuses[s], words(f"status.{s}"), TONES[s]) for s in TowerStatus])
    y = _tiles(
        paper, y, words("order.open"), [(n, words(f"severity.{s}"), TONES[s]) for s, n in order.severities.items()]
    )
    if order.changes:
        y = _tiles(
            paper, y, words("tab.changes"), [(order.changes[c], words(f"change.{c}"), ACCENT) for c in ChangeKind]
        )
    unvisited = [each for each in towers if each.status == TowerStatus.NOT_INSPECTED and not each.site.records]
    left_out = {each.site for each in unvisited} if len(unvisited) > _MOST_UNVISITED else set()
    columns = (LEFT, 54), (LEFT + 60, 34), (LEFT + 96, WIDTH - 96)

    def heading(y: float) -> float:
        for (x, width), key in zip(columns, ("tower", "status", "reason"), strict=True):
            paper.put(x, y, words(f"column.{key}"), width, 8, SOFT, bold=True)
        paper.rule(y + 5, colour=INK)
        return y + 6.5

    y = heading(y + 2)
    for tower in (each for each in order.towers if each.site not in left_out):
        cells = list(zip(columns, (tower.title, words(f"status.{tower.status}"), tower.reason), strict=True))
        height = max(paper.height_of(text, width, 8.5) for (_, width), text in cells)
        if y + height > BOTTOM:
            paper.add_page()
            y = heading(TOP)
        paper.fill(LEFT + 56.3, y + 0.9, 2.2, 2.2, TONES[tower.status])
        for (x, width), text in cells:
            paper.put(x, y, text, width, 8.5)
        paper.rule(y + height + 1.3)
        y += height + 2.8
    if left_out:
        paper.put(LEFT, min(y, BOTTOM), words("order.unvisited", count=len(left_out)), WIDTH, 8.5, SOFT)


def _tiles(paper: Paper, y: float, title: str, tiles: list[tuple[int, str, Colour]]) -> float:
    y, width = paper.put(LEFT, y, title, WIDTH, 9, SOFT, bold=True) + 1.5, (WIDTH + 3) / len(tiles)
    for index, (count, name, tone) in enumerate(tiles):
        x = LEFT + index * width
        paper.fill(x, y, width - 3, 17, PALE)
        paper.fill(x, y, 1.2, 17, tone)
        paper.put(x + 4, y + 1.6, f"{count:,}", width - 8, 17, INK if count else SOFT, bold=True)
        paper.put(x + 4, y + 10.8, name, width - 8, 8.5, SOFT, most_lines=1)
    return y + 22


def _sheet(paper: Paper, order: WorkOrder, tower: TowerLine, run: Path) -> None:
    words, site = order.words, tower.site
    paper.add_page()
    paper.start_section(tower.title.encode(errors="replace").decode())
    top = y = paper.put(LEFT, TOP, tower.title, WIDTH, 16, bold=True, most_lines=2) + 3
    layout, coverage = order.work.inventory.layout_at(site), order.work.coverage.get(site)
    facts = {
        "coordinates" if site.kind == "tower" else "site_coordinates": site.position and _degrees(site.position),
        "result": site.kind != "unknown" and tower.reason,
        "strings_read": coverage and str(coverage.read),
        "photos": str(len(site.records)),
    }
    width = WIDTH - _DIAGRAM[0] - 6 if layout else WIDTH
    for key, value in facts.items():
        if value:
            y = paper.put(LEFT, paper.put(LEFT, y, words(f"order.{key}"), width, 7.5, SOFT), value, width, 9.5) + 2
    if layout:
        draw_diagram(paper, order, tower, (LEFT + WIDTH - _DIAGRAM[0], top, *_DIAGRAM))
        y = max(y, top + _DIAGRAM[1] + 3)
    for job in tower.jobs:
        lines, text_width = _job_lines(order, job), WIDTH - PICTURES_WIDTH - 5
        height = 15 + max(PICTURES_HEIGHT + 2, 6 + sum(paper.height_of(text, text_width, 8) + 0.8 for text, _ in lines))
        if y + height + _SIGNATURES_HEIGHT * (job is tower.jobs[-1]) > BOTTOM + 4:
            paper.add_page()
            y = (
                paper.put(LEFT, TOP, words("order.continued", title=tower.title), WIDTH, 12, bold=True, most_lines=1)
                + 3
            )
        _job(paper, order, job, lines, y, run)
        y += height
    for index, key in enumerate(("done_by", "date", "signature", "accepted_by")):
        x = LEFT + index * (WIDTH + 5) / 4
        paper.rule(BOTTOM - 5, x, (WIDTH + 5) / 4 - 5, INK)
        paper.put(x, BOTTOM - 4, words(f"order.{key}"), 42, 7.5, SOFT)


def _job_lines(order: WorkOrder, job: Job) -> list[tuple[str, Colour]]:
    finding, words = job.finding, order.words
    record, confidence = order.work.records[finding.record], finding.joint_confidence
    seen = (
        words("finding.marked")
        if confidence is None
        else words("finding.confidence", percent=min(round(100 * confidence), 99))
    )
    views = words("finding.views", count=len(finding.group)) if finding.joined else ""
    lines = [
        (job.location[:1].upper() + job.location[1:], INK),
        (finding.comment(order.work.review)[:600], INK),
        *((note[:1].upper() + note[1:], TONES["medium"]) for note in job.notes),
        (dotted(words(f"decision.{finding.review}").capitalize(), seen), SOFT),
        (views.capitalize(), SOFT),
        (f"{_degrees(job.position)}\n{job.position_kind}" if job.position else "", SOFT),
        (dotted(record.file, finding.id), SOFT),
    ]
    return [line for line in lines if line[0]]


def _job(paper: Paper, order: WorkOrder, job: Job, lines: list[tuple[str, Colour]], y: float, run: Path) -> None:
    words, tone = order.words, TONES[job.finding.severity]
    paper.rule(y)
    paper.fill(LEFT + WIDTH - 24, y + 3, 24, 5.6, tone)
    paper.put(LEFT + WIDTH - 24, y + 3.9, words(f"severity.{job.finding.severity}").upper(), 24, 8, WHITE, True, "C")
    title = dotted(job.label[:1].upper() + job.label[1:], words.disc(job.finding), job.change)
    paper.put(LEFT, y + 3, f"{job.number}.  {title}", WIDTH - 28, 11, bold=True, most_lines=1)
    draw_pictures(paper, order.work, job.finding, run, LEFT, y + 11)
    x, y = LEFT + PICTURES_WIDTH + 5, y + 11
    paper.stroke(INK, 0.3)
    paper.rect(x, y + 0.3, 3.4, 3.4)
    y = paper.put(x + 5.5, y, job.action, LEFT + WIDTH - x - 5.5, 8.5, bold=True, most_lines=1) + 1.8
    for text, colour in lines:
        y = paper.put(x, y, text, LEFT + WIDTH - x, 8, colour) + 0.8


def _degrees(position: tuple[float, float]) -> str:
    return f"{position[0]:.6f}, {position[1]:.6f}"
