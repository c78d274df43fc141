"""Strips, axes and counting, on maps that are drawn from the truth."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolov5_ke.inspection.axis import crop_about, distances_to, fit_axis
from yolov5_ke.inspection.counting import read_chains
from yolov5_ke.inspection.maps import ReaderMaps, from_heatmaps, peaks, to_heatmaps
from yolov5_ke.inspection.samples.strings import StringSample, UnitLabels
from yolov5_ke.inspection.samples.targets import Targets, ViewKind
from yolov5_ke.inspection.strip import Strip
from yolov5_ke.models.reader_layout import HEAT_CHANNELS, Heatmap
from yolov5_ke.utils.boxes import Detections, enclosing


def chain(start, heading, count, disc, pitch=0.6, **columns):
    centres = start + np.outer(np.arange(count), (np.cos(heading), np.sin(heading))) * disc * pitch
    usual = {"string": 0, "is_missing": 0, "visibility": 1, "is_end": np.isin(np.arange(count), (0, count - 1))}
    return UnitLabels.of(centres, diameters=disc, headings=heading, pitches=disc * pitch, **usual | columns)


def perfect_maps(chains, matrix, size, kind):
    units = UnitLabels.joined(chains)
    gaps = units.centres[(units.is_missing == 1) & (units.visibility == 1)]
    damage = Detections.of(np.hstack([gaps - 9, gaps + 9]), [Heatmap.MISSING] * len(gaps), peak=gaps)
    values = Targets(StringSample(None, units, damage), matrix, np.array(size), kind, 26).draw(False)[0, :-1]
    return ReaderMaps(to_heatmaps(values[:HEAT_CHANNELS]), values[HEAT_CHANNELS:])


@given(st.floats(0, 6.28), st.floats(15, 120), st.floats(0.7, 1.4))
def test_a_mark_on_a_strip_maps_back_to_where_it_is_on_the_photo(heading, disc, nearing):
    along = np.linspace(-3, 3, 7)[:, None] * disc
    axis = np.column_stack(
        [600 + along * (np.cos(heading), np.sin(heading)) + (0, 0.0002) * along**2, disc * np.geomspace(1, nearing, 7)]
    )
    photo, mark = np.zeros((1200, 1200, 3), np.uint8), (axis[4, :2] + 0.3 * disc).round().astype(int)
    cv2.circle(photo, mark.tolist(), round(disc / 5), (255, 0, 0), -1)
    strip = Strip.along(axis, 26, 96)
    pixels = strip.cut(photo).astype(float)
    red = pixels[..., 0] - pixels[..., 1]
    middle = [np.average(index, weights=red) + 0.5 for index in np.indices(red.shape)[::-1]]
    assert np.hypot(*(strip.to_photo(np.array([middle]))[0] - mark - 0.5)) < 0.03 * disc + 0.3


def test_heat_maps_fold_into_channels_and_peaks_fall_between_their_cells():
    heat = np.random.default_rng(0).random((len(Heatmap), 6, 20))
    assert np.array_equal(to_heatmaps(from_heatmaps(heat)), heat)
    maps = perfect_maps([chain((30.7, 41.3), 0, 5, 26)], np.eye(2, 3), (160, 96), ViewKind.DISCS)
    points, _ = peaks(maps.heat[Heatmap.SOUND], 0.3, (3, 8))
    np.testing.assert_allclose(points, [(30.7 + 15.6 * n, 41.3) for n in range(5)], atol=0.1)


@given(st.floats(0, 6.28), st.floats(12, 150), st.integers(8, 30), st.integers(1, 3))
def test_the_axis_is_found_at_any_angle_beside_a_crossing_string(heading, disc, count, chains):
    across = np.array([-np.sin(heading), np.cos(heading)]) * disc * 1.1
    own = [chain(5000 + across * (n - (chains - 1) / 2), heading, count, disc) for n in range(chains)]
    centres = UnitLabels.joined(own).centres
    crop = crop_about(enclosing(np.hstack([centres - disc / 2, centres + disc / 2])))
    corners = np.float32([(10, 10), (90, 10), (10, 50)])
    matrix = cv2.getAffineTransform(np.float32(crop.to_photo(corners)), corners)
    crossing = chain(centres[2] + 2 * across, heading + 1.2, 4, disc, string=1)
    maps = perfect_maps([*own, crossing], matrix, (crop.width, crop.height), ViewKind.CROP)
    fit = fit_axis(maps, crop, lambda points: np.ones(len(points)))
    assert distances_to(fit.axis, chain(5000, heading, count, disc).centres).max() < 0.5
    assert fit.axis[:, 2] == pytest.approx(disc, rel=0.05)


def read(*chains):
    return read_chains(perfect_maps(chains, np.eye(2, 3), (288, 96), ViewKind.DISCS), 26, np.ones(1))


def test_each_chain_is_counted_with_its_missing_and_its_hidden_units():
    gap, shows = np.arange(13) == 5, ~np.isin(np.arange(13), (8, 9))
    chains = chain((40, 30), 0, 13, 26, is_missing=gap), chain((45, 60), 0, 13, 26, visibility=shows)
    for truth, counted in zip(chains, read(*chains), strict=True):
        assert counted.is_counted
        np.testing.assert_allclose(counted.points, truth.centres, atol=1)


def test_a_chain_is_not_counted_if_an_end_or_most_of_it_is_hidden():
    (cut,) = read(chain((40, 48), 0, 13, 26, is_end=np.arange(13) == 0))
    (covered,) = read(chain((20, 48), 0, 25, 26, pitch=0.4, visibility=abs(np.arange(25) - 12) > 9))
    assert not (cut.ends_show or cut.is_counted or covered.is_counted)
