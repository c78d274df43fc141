"""The work order's diagram of a tower, and its pictures of a finding."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import simplejpeg

from ....utils.boxes import Array, centres, sides
from ....utils.photos import UnreadablePhotoError, fitted_size, read_photo, resize, size_of
from ...flight.crops import close_up_window, image_name
from ...worklist.assembly import WorkList
from ...worklist.finding import Finding
from ..marks import close_up_name
from .content import TowerLine, WorkOrder
from .paper import INK, PALE, SOFT, WHITE, Colour, Paper

TONES: dict[str, Colour] = {
    "critical": (160, 20, 60),
    "high": (208, 43, 32),
    "medium": (184, 92, 0),
    "low": (133, 112, 10),
    "damage found": (208, 43, 32),
    "no damage found": (34, 128, 77),
    "fly again": (217, 142, 4),
    "not inspected": (154, 165, 177),
}
PICTURES_WIDTH, PICTURES_HEIGHT = 112, 37
_CLOSE_UP_WIDTH, _MOST_PIXELS, _MOST_MM_A_METRE = 49, 560, 7
_POINTER = 255, 225, 74


def draw_diagram(paper: Paper, order: WorkOrder, tower: TowerLine, area: tuple[float, float, float, float]) -> None:
    (left, top, width, height), drawn = area, order.work.inventory.layout_at(tower.site)
    assert drawn
    (layout, mountings), labels = drawn, order.words.diagram(drawn[0])
    paper.fill(*area, PALE)
    paper.put(left + 2, top + 1.5, f"← {labels['left']}", width / 2, 7, SOFT)
    paper.put(left + width / 2, top + 1.5, f"{labels['right']} →", width / 2 - 2, 7, SOFT, align="R")
    paper.put(
        left + 2,
        top + height - 8,
        f"{labels['caption']}\n{order.words('where.key')}",
        width - 4,
        6.5,
        SOFT,
        most_lines=2,
    )
    corners = np.reshape([each.ends for each in layout.mountings], (-1, 2))
    scale = min(*(np.array([width - 18, height - 24]) / (np.ptp(corners, axis=0) + 1e-6)), _MOST_MM_A_METRE)
    origin = np.array([left + width / 2, top + height / 2 - 1.5]) - scale * (corners.min(0) + corners.max(0)) / 2
    ends = {string: origin + scale * np.reshape(each.ends, (2, 2)) for string, each in mountings.items()}
    for string, (first, last) in ends.items():
        paper.stroke(TONES["not inspected" if string in order.work.read_strings else "fly again"], 1.3)
        paper.line(*first, *last)
        x, y = last + 2.6 * (last - first) / (np.linalg.norm(last - first) + 1e-6)
        paper.put(x - 4, y - 1.7, str(mountings[string].number), 8, 7, INK, True, "C")
    for job in reversed(tower.jobs):
        if (placed := job.finding.placed) and placed.spot and placed.spot.string in ends:
            first, last = ends[placed.spot.string]
            paper.set_fill_color(TONES[job.finding.severity])
            paper.stroke(WHITE, 0.3)
            x, y = first + placed.spot.along * (last - first)
            paper.circle(x, y, 1.4, "DF")


def draw_pictures(paper: Paper, work: WorkList, finding: Finding, run: Path, x: float, y: float) -> None:
    """Its close-up, and the whole photo with a pointer."""
    record, box = work.records[finding.record], np.array(finding.box, float)
    if not record.image_stem:
        return
    stored = None if finding.detection is None else record.detections[finding.detection].window
    window = stored or close_up_window(record.size, finding.box)
    _picture(paper, run / close_up_name(record, finding), window, box, TONES["high"], x, y, _CLOSE_UP_WIDTH)
    reach = 0.7 * max(sides(box).max(), max(record.size) / 18)
    pointer, left = np.concatenate([centres(box) - reach, centres(box) + reach]), _CLOSE_UP_WIDTH + 2
    _picture(
        paper,
        run / image_name(record.image_stem),
        (0, 0, *record.size),
        pointer,
        _POINTER,
        x + left,
        y,
        PICTURES_WIDTH - left,
    )


def _picture(
    paper: Paper, path: Path, window: Sequence[int], box: Array, colour: Colour, x: float, y: float, width: float
) -> None:
    """`window` is the part of the photo that the file shows. A run whose images were deleted still gets its order."""
    with suppress(UnreadablePhotoError):
        image, shown = read_photo(path, _MOST_PIXELS), np.array(window, float)
        if max(image.shape) > _MOST_PIXELS:
            image = resize(image, fitted_size(size_of(image), _MOST_PIXELS))
        scale = (np.array([width, PICTURES_HEIGHT]) / sides(shown)).min()
        content = simplejpeg.encode_jpeg(np.ascontiguousarray(image), 82, colorsubsampling="420")
        paper.image(io.BytesIO(content), x, y, *(scale * sides(shown)))
        marked = scale * (box.reshape(2, 2).clip(shown[:2], shown[2:]) - shown[:2])
        paper.stroke(colour, 0.4)
        paper.rect(x + marked[0, 0], y + marked[0, 1], *(marked[1] - marked[0]))
