"""The reviews that `--review` names, which may have been made on another run of the same photos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...utils.errors import InputError
from ..records import Record, RunPlan, read_records
from .assembly import assemble
from .review import Review, read_review, whereabouts


def read_reviews(paths: Sequence[Path], folder: Path) -> dict[Path, Review]:
    """A run among `paths` gives its own review, and says where the findings are that the files name."""
    plan = RunPlan.load(folder)
    reviews = {path: read_review(path, plan) for path in paths if not path.is_dir()}
    for path in (each for each in paths if each.is_dir()):
        earlier = assemble(path)
        if not _same_photos(earlier.records, [each for own in read_records(folder, plan).values() for each in own]):
            raise InputError(f"{path} is a run of other photos, so its decisions can't be carried over")
        for file, review in reviews.items():
            if boxes := whereabouts(earlier.findings, earlier.records, review.edits):
                reviews[file] = replace(review, flight=plan.flight, boxes=boxes)
        reviews[path] = replace(earlier.as_review(), flight=plan.flight)
    return reviews


def _same_photos(first: Sequence[Record], second: Sequence[Record]) -> bool:
    """Whether they share some names, and each of those is one file. A run of 0.3.0 has no digests, but it has times."""
    by_name = {(each.file, each.frame): each for each in first if all(each.size)}
    pairs = [(by_name[key], each) for each in second if (key := (each.file, each.frame)) in by_name and all(each.size)]
    return bool(pairs) and all(
        a.digest == b.digest if a.digest and b.digest else (a.size, a.capture.time) == (b.size, b.capture.time)
        for a, b in pairs
    )
