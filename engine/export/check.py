"""Checking an export against PyTorch."""

import numpy as np

from ...data.render.scene import render_plain_scene
from ...utils.errors import InputError
from ...utils.photos import resize
from ..runtimes.base import Runtime

TOLERANCE = 2e-3
_LOGIT_SPREAD = 4
_SCENES = 2


def check_export(exported: Runtime, original: Runtime, tolerance: float = TOLERANCE) -> float:
    """The largest difference, in scores and in shares of a box's size, at two sizes and batch sizes or its only one."""
    worst = check_export(exported.reader, original.reader, tolerance) if exported.reader and original.reader else 0.0
    stride = original.stride
    shapes = (
        [exported.fixed_shape] if exported.fixed_shape else [(1, 5 * stride, 7 * stride), (2, 6 * stride, 4 * stride)]
    )
    for count, height, width in shapes:
        scenes = [
            render_plain_scene(0, number, (7 * stride, 5 * stride)).image for number in range(min(count, _SCENES))
        ]
        images, order = np.stack([resize(scene, (width, height)) for scene in scenes]), np.arange(count) % _SCENES
        ours, theirs = exported(images[order]), original(images)[order]
        if ours.shape != theirs.shape:
            raise InputError(f"the export gives {ours.shape} numbers where PyTorch gives {theirs.shape}")
        errors = np.abs(ours - theirs)
        if original.card.reading:
            errors /= np.maximum(abs(theirs), _LOGIT_SPREAD)
        else:
            errors[..., :4] /= np.maximum(np.tile(theirs[..., 2:4], 2), stride)
        worst = float(np.max([worst, errors.max()]))
    if not worst <= tolerance:
        raise InputError(f"the export's results differ from PyTorch's by {worst:.2g}, so it was not written")
    return worst
