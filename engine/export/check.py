"""Checking an export against PyTorch."""

import numpy as np

from ...data.render.scene import render_plain_scene
from ...utils.errors import InputError
from ..runtimes.base import Runtime

_TOLERANCE, _LOGIT_SPREAD = 2e-3, 4


def check_export(exported: Runtime, original: Runtime) -> float:
    """The largest difference, in scores and in shares of a box's size, at two sizes and batch sizes."""
    worst = check_export(exported.reader, original.reader) if exported.reader and original.reader else 0.0
    for count, cells in ((1, (7, 5)), (2, (4, 6))):
        size = cells[0] * original.stride, cells[1] * original.stride
        images = np.stack([render_plain_scene(0, number, size).image for number in range(count)])
        ours, theirs = exported(images), original(images)
        if ours.shape != theirs.shape:
            raise InputError(f"the export gives {ours.shape} numbers where PyTorch gives {theirs.shape}")
        errors = np.abs(ours - theirs)
        if original.card.reading:
            errors /= np.maximum(abs(theirs), _LOGIT_SPREAD)
        else:
            errors[..., :4] /= np.maximum(np.tile(theirs[..., 2:4], 2), original.stride)
        worst = float(np.max([worst, errors.max()]))
    if not worst <= _TOLERANCE:
        raise InputError(f"the export's results differ from PyTorch's by {worst:.2g}, so it was not written")
    return worst
