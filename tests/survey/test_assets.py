"""Placing strings, joining their damage, and coverage."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace as changed

import yolov5_ke
from benchmarks.asset_scores import Flown, score_changes, score_flight
from benchmarks.power_line import a_year_later, build_lines, fly
from benchmarks.rendered_flight import position_at
from benchmarks.simulated_flight import save_run, simulate
from flights import photos_of, pylon, run_of, with_detections
from helpers import save_text, table
from reviews import review_file
from yolov5_ke import InputError
from yolov5_ke.inspection.columns import AXIS, CHAIN, LEGIBILITY, UNIT
from yolov5_ke.survey.records import Record, Status
from yolov5_ke.survey.worklist.assembly import assemble
from yolov5_ke.survey.worklist.severity import read_severities
from yolov5_ke.survey.worklist.towers import read_towers
from yolov5_ke.utils.earth import metres_between
from yolov5_ke.utils.metadata import Capture


@pytest.fixture
def report(tmp_path):
    def built(records, listed, **options):
        folder = run_of(tmp_path / f"run{len(list(tmp_path.glob('run*')))}", records, listed)
        return reported(folder, **options)

    return built


def reported(folder, **options):
    rows = yolov5_ke.report(folder, **options).findings
    towers = {row["tower"] or row["site"]: row for row in table(folder / "tower_status.csv")}
    return SimpleNamespace(folder=folder, rows=rows, towers=towers)


def test_forty_towers_beside_a_parallel_line_with_a_fallible_model(tmp_path):
    first, flights = build_lines(40, 10), []
    for year, pylons in ((2026, first), (2027, a_year_later(first, 10))):
        cameras = fly(pylons, 10, 8, year)
        flights.append(
            Flown(pylons, cameras, assemble(save_run(tmp_path / str(year), simulate(pylons, cameras, year), pylons)))
        )
    tally = score_flight(flights[0]) + score_flight(flights[1]) + score_changes(*flights[::-1])
    assert tally["detected"] > 70 and tally["sightings"] > 5 * tally["detected"]
    assert tally["right_tower"] >= 0.98 * tally["rows"] and tally["rows"] <= 1.15 * tally["detected"]
    assert tally["hidden"] <= 1 and not tally["wrongly_cleared"] and tally["within"] > 0.9 * tally["placed"]
    assert tally["right_changes"] > 0.85 * tally["changes"] and not tally["wrongly repaired"]


def test_one_defect_is_one_row_in_a_crews_words_and_at_its_own_position(report):
    line = [pylon("41", north=-300), pylon("42", missing=[(5, 6), (2, 7)]), pylon("43", north=300)]
    run = report(photos_of(line, flown=line[1:2]), line)
    rows = sorted(run.rows, key=lambda row: row["disc"])
    assert [(row["tower"], row["disc"], row["discs"], row["location"]) for row in rows] == [
        ("42", 6, 13, "string 6, east side, towards tower 43"),
        ("42", 7, 13, "string 3, middle phase, towards tower 41"),
    ]
    assert all(row["sightings"] > 2 and row["confidence"] > 0.9 for row in rows)
    damage = rows[0]["damage_latitude"], rows[0]["damage_longitude"]
    assert metres_between(damage, position_at(5.5, 1.7)) < rows[0]["position_error"] < 8
    features = {each["id"]: each for each in json.loads((run.folder / "findings.geojson").read_text())["features"]}
    assert features[rows[0]["id"]]["geometry"]["coordinates"] == [*damage[::-1]]
    assert features[rows[0]["id"]]["properties"]["position_kind"] == "damage"


def test_the_same_disc_on_neighbouring_strings_and_neighbouring_discs_stay_apart(report):
    towers = [pylon("1", missing=[(1, 6), (3, 6), (4, 9), (4, 10)])]
    rows = report(photos_of(towers), towers).rows
    assert sorted((row["disc"], row["severity"]) for row in rows) == [
        (6, "high"),
        (6, "high"),
        (9, "critical"),
        (10, "critical"),
    ]


def test_a_gap_on_a_badly_measured_string_joins_by_its_line_of_sight(report):
    towers = [pylon("1", missing=[(1, 11)])]
    records = photos_of(towers)
    gap = next(each for each in records[0].detections if each.class_id)

    def runs_on(each):
        if each.string_id != gap.string_id or each.class_id:
            return changed(each, data={}) if each is gap else each
        axis = np.array(each.data[AXIS])
        axis[:, :2] += 2.5 * (axis[:, :2] - axis[0, :2])
        return changed(each, data=each.data | {AXIS: axis.tolist()})

    assert len(report(with_detections(records[:1], runs_on) + records[1:], towers).rows) == 1


def test_frames_of_a_video_and_photos_join_into_one_row(report):
    towers = [pylon("1", missing=[(1, 4)])]
    frames = [
        replace(each, file="a.mp4", frame=n + 1, second=n / 3) for n, each in enumerate(photos_of(towers, photos=30))
    ]
    run = report(frames + photos_of(towers, seed=1), towers)
    assert [row["disc"] for row in run.rows] == [4] and run.rows[0]["sightings"] > 20


def test_how_a_string_hangs_overrules_caps_that_were_read_backwards(report):
    def backwards(each):
        return changed(each, data=each.data | ({AXIS: each.data[AXIS][::-1]} if AXIS in each.data else {UNIT: 11}))

    towers = [pylon("1", missing=[(1, 3)])]
    records = photos_of(towers)
    assert [row["disc"] for row in report(records[:2] + with_detections(records[2:5], backwards), towers).rows] == [3]


@pytest.mark.parametrize("listed, names", [(2, ("A", "B")), (1, ("A", "site 1")), (0, (None, "site 1"))])
def test_photos_go_to_the_tower_that_they_show(report, listed, names):
    towers = [pylon("A"), pylon("B", east=25, line="M", missing=[(0, 4)])]
    records = [each for each in photos_of(towers, photos=24, flown=towers[1:]) if 55 < each.capture.heading < 125]
    assert all(metres_between(each.capture.position, towers[0].listed.position) < 20 for each in records)
    run = report(records, towers[:listed])
    assert [row["tower"] or row["site"] for row in run.rows] == [names[1]]
    assert not listed or run.towers["A"]["status"] in ("not inspected", "fly again")
    site = run.towers[names[1]]
    assert metres_between((float(site["latitude"]), float(site["longitude"])), towers[1].listed.position) < 6


def test_a_tower_that_is_far_from_its_listed_position_gets_its_damage_but_is_not_cleared(report):
    towers = [pylon("A", missing=[(0, 4)]), pylon("B", north=300)]
    run = report(photos_of(towers), [pylon("A", east=30), pylon("B", east=30, north=300)])
    assert [(row["tower"], round(row["tower_distance"], -1)) for row in run.rows] in ([("A", 30)], [("A", 40)])
    assert run.towers["B"]["status"] == "fly again" and "listed position is wrong" in run.towers["B"]["reason"]


def test_without_a_pose_a_close_call_is_marked_and_keeps_the_other_tower_from_being_cleared(report):
    towers = [pylon("A", missing=[(0, 4)]), pylon("B", east=25, line="M")]
    damaged = next(each for each in photos_of(towers[:1]) if any(found.class_id for found in each.detections))
    between = [replace(damaged, file=f"{name}.jpg", capture=Capture(*position_at(12, 9))) for name in "ab"]
    run = report([*between, *photos_of(towers[1:])], towers)
    assert {(row["tower"], row["other_tower"], row["position_kind"], row["tower_distance"]) for row in run.rows} == {
        ("A", "B", "camera", 15)
    }
    assert [row["maybe_same_as"] for row in run.rows] == ["", run.rows[0]["id"]]
    assert (run.towers["B"]["status"], run.towers["B"]["reason"]) == (
        "fly again",
        "2 findings close by may be on this tower",
    )


def test_a_lone_sighting_that_clear_photos_contradict_is_lowered_but_shown(report):
    damaged, sound = [pylon("1", missing=[(1, 3), (1, 9)])], [pylon("1", missing=[(1, 3)])]
    records = [*photos_of(damaged)[:1], *photos_of(sound)[1:]]
    real, lone = report(records, sound).rows
    seen_as = next(each.confidence for each in records[0].detections if each.data.get(UNIT) == 9)
    assert (real["disc"], real["severity"], lone["disc"]) == (3, "high", 9)
    assert lone["contradicted_by"] >= 3 and lone["confidence"] < seen_as / 2


def test_coverage_by_strings_and_a_sign_off(report, tmp_path):
    towers = [pylon("A"), pylon("B", north=300, strings=12), pylon("C", north=600), pylon("D", north=900)]
    records = photos_of(towers[:2]) + photos_of([replace(towers[2], strings=towers[2].strings[:2])], seed=1)
    records += with_detections(
        photos_of(towers[3:], seed=2),
        lambda each: changed(each, data=each.data | {LEGIBILITY: 0.3}) if each.string_id == 0 else each,
    )
    records.append(Record("", Status.BLURRED, size=(9, 9), capture=records[0].capture))
    run = report([replace(each, file=f"{number}.jpg") for number, each in enumerate(records)], towers)
    assert [(row["status"], row["reason"].split(", so")[0]) for row in run.towers.values()] == [
        ("no damage found", "6 strings were read"),
        ("fly again", "6 of its 12 strings could be read"),
        ("fly again", "2 strings were read, and at least 3 are needed"),
        ("fly again", "1 string was seen but never read whole"),
    ]
    signed = reported(run.folder, review=review_file(tmp_path / "r.json", run, ("sign_off", "L/C", "signed")))
    assert (signed.towers["C"]["status"], signed.towers["C"]["reason"]) == ("no damage found", "signed off by Ann")


def test_many_photos_of_one_string_count_once(report):
    towers = [replace(pylon("A"), strings=pylon("A").strings[:1])]
    records = photos_of(towers, photos=12)
    unposed = [replace(each, capture=replace(each.capture, heading=None)) for each in records]
    assert [report(each, towers).towers["A"]["strings_read"] for each in (records, unposed)] == ["1", "1"]


def test_a_second_take_off_at_another_height_adds_no_strings(report):
    towers = [pylon("A", missing=[(1, 3)])]
    later = [
        replace(each, file=f"b{each.file}", capture=replace(each.capture, height=each.capture.height + 9))
        for each in photos_of(towers, seed=1)
    ]
    run = report(photos_of(towers) + later, towers)
    assert (len(run.rows), run.towers["A"]["strings_read"]) == (1, "6")


def test_a_reviewer_parts_one_view_and_rejecting_all_leaves_one_row(report, tmp_path):
    towers = [pylon("A", missing=[(1, 3)])]
    run = report(photos_of(towers), towers)
    parted, *others = run.rows[0]["joined"].split()
    edits = [("part", parted, ""), *(("decision", key, "rejected") for key in (run.rows[0]["id"], *others))]
    assert [row["id"] for row in reported(run.folder, review=review_file(tmp_path / "r.json", run, *edits)).rows] == [
        parted
    ]
    assert [row["review"] for row in table(run.folder / "findings.csv")] == ["unreviewed", "rejected"]


def test_severity_is_by_the_share_of_a_chain_and_a_utility_can_replace_the_table(report, tmp_path):
    towers = [pylon("A", discs=24, missing=[(1, 3)]), pylon("B", north=300, missing=[(1, 3), (1, 9)])]
    two_chains = with_detections(
        photos_of(towers), lambda each: changed(each, data=each.data | {CHAIN: 2}) if each.data.get(UNIT) == 9 else each
    )
    run = report(two_chains, towers)
    assert [(row["severity"], row["missing_on_string"], row["missing_on_chain"]) for row in run.rows] == [
        ("high", 2, 1),
        ("high", 2, 1),
        ("medium", 1, 1),
    ]
    reported(run.folder, severities=save_text(tmp_path / "ours.yaml", "Critical: 7,5 %\nhigh: 6\n"))
    assert [row["severity"] for row in reported(run.folder).rows] == ["critical", "critical", "low"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("high: 0.05", "shares or percentages"),
        ("high: 20\ncritical: 10", "higher percentage"),
        ("urgent: 5", "unknown key"),
        ("high: many", "from 0 to 100"),
    ],
)
def test_a_faulty_table_of_severities(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_severities(save_text(tmp_path / "s.yaml", text))


def test_a_lists_strings_column(tmp_path):
    rows = "id,line,lat,lon,No. of strings\n1,A,47,8,6\n1,B,47,8,3.0\n2,A,47.01,8,\n3,A,47.02,8,n/a\n"
    assert [each.strings for each in read_towers(save_text(tmp_path / "t.csv", rows))] == [9, None, None]
    with pytest.raises(InputError, match="'2x3' is no number of strings"):
        read_towers(save_text(tmp_path / "t.csv", rows.replace("3.0", "2x3")))


def test_absurd_axes_and_poses_end_no_report(report):
    towers, rng = [pylon("A", missing=[(1, 3)])], np.random.default_rng(0)
    axes = [[[5, 5, 0]] * 7, [[5, 5, 40]] * 7, [[None, 5, 40]] * 7, [[n, 5, 1e-3] for n in range(7)]]
    records = with_detections(
        photos_of(towers),
        lambda each: changed(each, data=each.data | {AXIS: axes[rng.integers(4)]}) if AXIS in each.data else each,
    )
    odd = [
        {"focal_length": 1e6},
        {"pitch": -90.0},
        {"height": None, "altitude": None},
        {"focal_length": -3.0},
        {"time": None},
        {"digital_zoom": 4.0},
    ]
    run = report(
        [replace(each, capture=replace(each.capture, **values)) for each, values in zip(records, odd, strict=True)],
        towers,
    )
    assert sum(row["sightings"] for row in run.rows) == sum(
        each.class_id for record in records for each in record.detections
    )
