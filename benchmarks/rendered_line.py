"""Photos of the lines of `power_line`, drawn in true perspective, with a drone's metadata."""

import itertools
import math
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from yolov5_ke.data.render.backdrop import draw_backdrop
from yolov5_ke.data.render.camera import photograph
from yolov5_ke.data.render.designs import Design, choose_design
from yolov5_ke.data.render.fittings import Hardware
from yolov5_ke.data.render.light import Light, choose_light
from yolov5_ke.data.render.stage import Stage
from yolov5_ke.data.render.steel import choose_paint, draw_truss
from yolov5_ke.data.render.strings import DEFECT, STRING, Spine, draw_chain
from yolov5_ke.data.render.unit import Units
from yolov5_ke.utils.boxes import Array

from .power_line import PITCH, UP, Camera, HungString, Pylon, in_view
from .rendered_flight import exif_of


def render_photos(folder: Path, pylons: list[Pylon], cameras: list[Camera], seed: int) -> None:
    folder.mkdir(parents=True)
    feet, rng = np.array([each.foot for each in pylons]), np.random.default_rng([seed, 3])
    designs = {each.listed.id: _design(np.random.default_rng([seed, number])) for number, each in enumerate(pylons)}
    for number, camera in enumerate(cameras):
        land = draw_backdrop(rng, (camera.size[0] // 4, camera.size[1] // 4), None)
        stage, light = Stage(cv2.resize(land, camera.size)), choose_light(rng)
        for pylon in in_view(pylons, feet, camera):
            _draw_pylon(stage, rng, camera, pylon, designs[pylon.listed.id], light)
        _save(folder / f"DJI_{number + 1:04}.JPG", photograph(stage.image, rng, 20, severity=0), camera)


def _design(rng: np.random.Generator) -> Design:
    designs = (choose_design(rng, "glass") for _ in itertools.count())
    return next(each for each in designs if abs(each.pitch - PITCH) < 0.01)


def _draw_pylon(
    stage: Stage, rng: np.random.Generator, camera: Camera, pylon: Pylon, design: Design, light: Light
) -> None:
    """From back to front, so that steel hides the strings behind it."""
    paint, top = choose_paint(rng), max(arm[2] for arm in pylon.arms) + 3
    trusses = [(pylon.foot + 4 * UP, pylon.foot + top * UP, (2.6, 1.0))]
    trusses += [(pylon.foot + (arm[2] + 0.5) * UP, arm, (1.2, 0.2)) for arm in pylon.arms]
    parts: list[tuple[Array, HungString | tuple[Array, Array, tuple[float, float]]]] = [
        *(((start + end) / 2, (start, end, spans)) for start, end, spans in trusses),
        *((each.units.mean(0), each) for each in pylon.strings),
    ]
    for _, part in sorted(parts, key=lambda pair: -np.linalg.norm((pair[0] - camera.eye)[:2])):
        if isinstance(part, HungString):
            _draw_string(stage, rng, camera, part, pylon.disc, design, light)
        elif _is_ahead(ends := camera.project(np.array(part[:2])), camera):
            spans = part[2][0] * ends[0, 2], part[2][1] * ends[1, 2]
            draw_truss(stage, rng, ends[0, :2], ends[1, :2], spans, 0.09 * ends[:, 2].mean(), paint)


def _is_ahead(points: Array, camera: Camera) -> bool:
    return bool((points[:, 2] > 0).all() and abs(points[:, :2]).max() < 4 * camera.size[0])


def _draw_string(
    stage: Stage,
    rng: np.random.Generator,
    camera: Camera,
    string: HungString,
    disc: float,
    design: Design,
    light: Light,
) -> None:
    run = (string.units[-1] - string.units[0]) / np.linalg.norm(string.units[-1] - string.units[0])
    points, sight = (
        camera.project(np.vstack([string.units[0] - 0.9 * run, string.units])),
        camera.eye - string.units.mean(0),
    )
    if not _is_ahead(points, camera) or not ((points[:, :2] > 0) & (points[:, :2] < camera.size)).all(1).any():
        return
    anchor, centres, sizes = points[0, :2], points[1:, :2], points[1:, 2] * disc
    heading, tilt = math.atan2(*(centres[-1] - centres[0])[::-1]), math.asin(run @ sight / np.linalg.norm(sight))
    units, forward = (
        Units(rng, design, light, tilt, heading, sizes.mean()),
        np.array([math.cos(heading), math.sin(heading)]),
    )
    states = np.array([DEFECT if number + 1 in string.missing else STRING for number in range(len(centres))])

    def draw_end(index: int, side: int) -> None:
        hardware = Hardware(stage, rng, units, heading, sizes[index])
        joint = hardware.links(
            centres[index] + forward * sizes[index] * math.cos(tilt) * design.metal[index, 0], side, 1
        )
        if side > 0:
            hardware.conductors(joint, abs(run[2]) < 0.5)
        else:
            stage.bar(anchor, joint, 0.15 * sizes[0], design.metal_colour)

    far, near = ((0, -1), (-1, 1))[:: 1 if tilt > 0 else -1]
    draw_end(*far)
    draw_chain(stage, rng, units, Spine(centres, np.full(len(centres), heading), sizes), states)
    draw_end(*near)


def _save(path: Path, image: Array, camera: Camera) -> None:
    capture = camera.capture
    assert capture.position and capture.time
    exif = exif_of(capture.position, datetime.fromisoformat(capture.time))
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = round(camera.focal_length)
    tags = {
        "AbsoluteAltitude": capture.altitude,
        "RelativeAltitude": capture.height,
        "GimbalYawDegree": capture.heading,
        "GimbalPitchDegree": capture.pitch,
    }
    xmp = "<rdf:Description " + " ".join(f'drone-dji:{name}="{value:.2f}"' for name, value in tags.items()) + "/>"
    Image.fromarray(image).save(path, quality=88, exif=exif, xmp=xmp.encode())
