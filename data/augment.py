"""Mosaic, affine, flips and colour for a whole batch.

Chance and labels are handled in NumPy, where they are small. The pixels take one `grid_sample` and one colour
product on the training device.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..utils.boxes import Array, sides
from ..utils.photos import PAD_GREY
from .recipe import Recipe

TILE_CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
"""Where a mosaic's four photos lie on its sheet, in tiles. A plain image uses the first alone."""
_MIN_SIDE = 2
_MIN_VISIBLE_SHARE = 0.15
_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


@dataclass(frozen=True)
class Augmentations:
    """What was drawn for each image of a batch."""

    is_mosaic: Array
    to_canvas: Array
    """B×3×3, from a sheet's pixels to the canvas's."""
    colour: Array
    """B×3×3, from RGB to RGB."""
    is_mixed: Array
    """Whether it is blended with the image before it."""


def draw_views(
    rng: np.random.Generator, recipe: Recipe, count: int, tile: Array, canvas: Array, mosaic: bool = True
) -> Augmentations:
    is_mosaic = rng.random(count) < recipe.mosaic * mosaic
    # A mosaic's window may sit anywhere about the point where its tiles meet.
    focus = np.where(is_mosaic[:, None], tile * (1 + _spread(rng, 0.5, count, 2)), tile / 2)
    linear = draw_linear_maps(rng, recipe, count)
    to_canvas = np.tile(np.eye(3), (count, 1, 1))
    to_canvas[:, :2, :2] = linear
    middles = canvas * (0.5 + _spread(rng, recipe.translate, count, 2))
    to_canvas[:, :2, 2] = middles - (linear @ focus[:, :, None])[:, :, 0]
    return Augmentations(
        is_mosaic, to_canvas, draw_colours(rng, recipe, count), rng.random(count) < recipe.mixup * mosaic
    )


def draw_linear_maps(rng: np.random.Generator, recipe: Recipe, count: int) -> Array:
    """count×2×2: shear, turns, flips and zoom."""
    shear = np.eye(2) + np.tan(np.radians(_spread(rng, recipe.shear, count, 2, 2))) * (1 - np.eye(2))
    degrees = _spread(rng, recipe.degrees, count) + 90 * (rng.random(count) < recipe.quarter_turn)
    flips = 1 - 2 * np.stack([rng.random(count) < chance for chance in (recipe.fliplr, recipe.flipud)], 1)
    zoom = 1 + _spread(rng, recipe.scale, count, 1, 1)
    return np.asarray(flips[:, :, None] * (_rotations(np.radians(degrees)) @ shear) * zoom)


def draw_colours(rng: np.random.Generator, recipe: Recipe, count: int) -> Array:
    """count×3×3, from RGB to RGB. In YIQ, hue is a turn and saturation a scale, so all the changes are one matrix."""
    tint = np.tile(np.eye(3), (count, 1, 1))
    hues = _rotations(2 * np.pi * _spread(rng, recipe.hsv_h, count))
    tint[:, 1:, 1:] = hues * (1 + _spread(rng, recipe.hsv_s, count, 1, 1))
    return np.asarray(np.linalg.inv(_TO_YIQ) @ tint @ _TO_YIQ * (1 + _spread(rng, recipe.hsv_v, count, 1, 1)))


def _spread(rng: np.random.Generator, limit: float, *shape: int) -> Array:
    return rng.uniform(-limit, limit, shape)


def _rotations(angles: Array) -> Array:
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], 1).reshape(-1, 2, 2)


def move_boxes(
    boxes: Array, to_canvas: Array, canvas: Array, least_share: Array | float = _MIN_VISIBLE_SHARE
) -> tuple[Array, Array]:
    """Corner boxes under one matrix each, clipped to the canvas, and which of them are still worth learning."""
    linear = to_canvas[:, :2, :2]
    centres = (linear @ ((boxes[:, :2] + boxes[:, 2:]) / 2)[:, :, None])[:, :, 0] + to_canvas[:, :2, 2]
    # Turning the inscribed ellipse, not the corners, keeps a label tight.
    halves = np.linalg.norm(linear * sides(boxes)[:, None, :] / 2, axis=2)
    moved = np.concatenate([centres - halves, centres + halves], 1).clip(0, np.tile(canvas, 2))
    visible = sides(moved)
    return moved, (visible >= _MIN_SIDE).all(1) & (visible.prod(1) >= least_share * 4 * halves.prod(1))


def warp_batch(tiles: Tensor, views: Augmentations, canvas: Array) -> Tensor:
    """B×4×H×W×3 uint8 tiles become B×3×H×W channels-last images in 0..1."""
    count, _, height, width, _ = tiles.shape
    sheets = tiles.view(count, 2, 2, height, width, 3).transpose(2, 3).reshape(count, 2 * height, 2 * width, 3)
    # grid_sample pads with zero, so measuring from grey makes the padding grey.
    centred = sheets.permute(0, 3, 1, 2).float().sub_(PAD_GREY)

    def on_device(values: Array) -> Tensor:
        # CUDA stages the copy at once. On mps it could read the temporary after it is freed.
        return torch.from_numpy(values).float().to(tiles.device, non_blocking=tiles.is_cuda)

    to_grid = on_device(np.array([[1 / width, 0, -1], [0, 1 / height, -1]]) @ np.linalg.inv(views.to_canvas))
    xs, ys = (torch.arange(int(length), device=tiles.device) + 0.5 for length in canvas)
    along_x = xs[:, None] * to_grid[:, None, :, 0] + to_grid[:, None, :, 2]
    grid = along_x[:, None] + (ys[:, None] * to_grid[:, None, :, 1])[:, :, None]
    warped = functional.grid_sample(centred, grid, align_corners=False).add_(PAD_GREY)

    coloured = warped.flatten(2).mT @ on_device(views.colour / 255).mT
    images = coloured.clamp_(0, 1).unflatten(1, warped.shape[2:]).permute(0, 3, 1, 2)
    if views.is_mixed.any():
        images = images.lerp(images.roll(1, 0), on_device(views.is_mixed / 2).view(-1, 1, 1, 1))
    return images
