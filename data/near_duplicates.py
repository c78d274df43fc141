"""Which photos show the same thing: copies, flips, near-duplicates, and photos taken at one site."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..utils import earth
from ..utils.boxes import Array
from ..utils.metadata import read_capture
from ..utils.photos import read_photo, resize
from ..utils.threads import prefetch_map, usable_cores

_THUMBNAIL = 32
_FREQUENCIES = 12
_LEAST_LIKENESS = 0.9
_NEIGHBOURS = 8
_SEARCH_FREQUENCIES = 4


def near_duplicate_pairs(photos: Sequence[Path]) -> Array:
    """Index pairs, 2×N, of photos whose coarse structure is the same, flipped or not."""
    spectra = np.array(list(prefetch_map(_spectrum, photos, min(8, usable_cores()))))
    # A flip only changes the signs of cosine coefficients, so their sizes find candidates under every flip.
    sizes = np.abs(spectra[:, :_SEARCH_FREQUENCIES, :_SEARCH_FREQUENCIES]).reshape(len(photos), -1)
    ranks = list(range(1, min(_NEIGHBOURS, len(photos)) + 1))
    signs = np.array([1, -1])[:, None] ** np.arange(_FREQUENCIES)
    pairs = []
    for others in KDTree(sizes).query(sizes, ranks, eps=0.5)[1].T:
        likeness = (signs @ (spectra * spectra[others]) @ signs.T).max((1, 2))
        pairs.append(np.stack([np.arange(len(photos)), others])[:, likeness > _LEAST_LIKENESS])
    return np.concatenate(pairs, axis=1)


def _spectrum(photo: Path) -> Array:
    thumbnail = resize(read_photo(photo, at_least=4 * _THUMBNAIL), (_THUMBNAIL, _THUMBNAIL))
    coefficients = cv2.dct(thumbnail.mean(2, dtype=np.float32))[:_FREQUENCIES, :_FREQUENCIES]
    # Weighting by frequency drops brightness, and keeps a shared horizon from making two photos alike.
    weighted = coefficients * np.hypot(*np.indices(coefficients.shape, np.float32))
    return weighted / max(float(np.linalg.norm(weighted)), 1.0)


def same_site_pairs(photos: Sequence[Path]) -> Array:
    """Index pairs, 2×N, that join up the photos whose cameras were within SITE_METRES of each other."""
    positions = {index: position for index, photo in enumerate(photos) if (position := read_capture(photo).position)}
    if not positions:
        return np.zeros((2, 0), int)
    return np.asarray(np.array(list(positions))[earth.same_site_pairs(earth.to_points(list(positions.values())))])
