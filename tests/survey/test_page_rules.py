"""The page and Python must make the same of any review."""

import json
import random
import shutil
from dataclasses import replace

import pytest

import yolov5_ke
from benchmarks.rendered_flight import position_at
from benchmarks.simulated_flight import USUAL
from colours import save_shot, save_video, string_photo
from flights import photos_of, pylon, run_of
from helpers import contents, needs_program, save_text, table
from reviews import ids_at, old_review_file, open_review, review_file, saved
from yolov5_ke import InputError
from yolov5_ke.survey.records import RunPlan, Status
from yolov5_ke.survey.report.wording import word_table
from yolov5_ke.utils.metadata import Capture

pytestmark = needs_program("chromium")

PLAY = """([author, steps]) => {
  rename(author);
  act({ kind: "new_class", target: author < "B" ? "Nest" : "nest" });
  for (const [action, ...dice] of steps) {
    const pick = (items) => [...items][Math.floor(dice.pop() * [...items].length)];
    const [finding, other] = [pick(work.findings.values()), pick(work.findings.values())];
    const photo = pick(photos.filter((each) => each.size[0]));
    marking.className = pick(work.classes.values()).name;
    ({
      decide: () => decide(finding, pick(rules.choices.decision)),
      severity: () => giveToGroup(finding, "severity", pick(SEVERITIES)),
      class: () => giveToGroup(finding, "class", marking.className),
      comment: () => act({ kind: "comment", target: finding.id, value: pick(["", "a", "b", "塔"]) }),
      join: () => (setJoining(null), join(finding), join(other)),
      part: () => part(finding),
      mark: () => markDamage(photo, around([640 * dice.pop(), 140 + 80 * dice.pop()], 20)),
      check: () => checkStrings(stringsOf(photo), pick(rules.choices.check)),
      give: () => giveToTower(pick(photos), pick(["", ...towersByKey.keys()])),
      partCard: () => partCard(finding),
      markString: () => stringsOf(photo).slice(0, 1).map((s) => markDamage(photo, around(centreOf(s.box), 20), s)),
      checkOne: () => checkStrings(stringsOf(photo).slice(0, 1), pick(rules.choices.check)),
      sign: () => signOff(pick(sites.filter((site) => site.signKey))),
      undo,
    })[action]();
  }
}"""
ACTIONS = ["decide"] * 3 + ["join", "severity", "class", "comment", "join", "part", "mark", "check", "give", "undo"]
ACTIONS += ["partCard", "markString", "checkOne", "sign"]
WORK_LIST = """() => [
  Object.fromEntries([...work.findings.values()].filter((each) => each.lead === each).map((each) => [each.id, [
    each.info.name, each.severity, each.review, each.site.kind === "tower" ? each.site.id : "",
    each.group.slice(1).map(({ id }) => id).join(" "),
    String(Math.max(...each.group.map(({ missing }) => missing)) || ""),
    ...numberingOf(each).map((count) => String(count ?? "")), otherSiteOf(each)?.id ?? "",
    jointConfidence(each) ?? 0,
    [...new Set(work.opinions(each, "comment").map(({ value }) => value).filter(Boolean))],
  ]])),
  Object.fromEntries(listedSites(work).map((site) => [site.id, [
    statusAt(work, site), work.openAt.get(site)?.length ?? 0, work.photosAt(site).length,
  ]])),
]"""


def work_list(folder):
    findings = {
        row["id"]: [
            *(row[key] for key in ("class", "severity", "review", "tower", "joined", "missing_on_string")),
            *(row[key] for key in ("disc", "discs", "other_tower")),
            pytest.approx(float(row["confidence"] or 0), abs=0.002),
            [line.split(": ")[-1] for line in row["comment"].splitlines()],
        ]
        for row in table(folder / "findings.csv")
    }
    rows = (row for row in table(folder / "tower_status.csv") if row["latitude"])
    return [
        findings,
        {row["tower"] or row["site"]: [row["status"], int(row["findings"]), int(row["photos"])] for row in rows},
    ]


def test_random_edits_and_merges_give_one_work_list(surveyed, visit, tmp_path):
    # Files with no position, between two towers in time: one has damage, and one is cut short.
    for second, (name, gaps, position) in enumerate(
        [("t1", (), (47.006, 8)), ("t2", (150,), None), ("t3", (), None), ("t4", (), (47.012, 8))]
    ):
        path = save_shot(
            tmp_path / f"flight/{name}.jpg", string_photo(*gaps), position, time=f"2026:05:01 10:00:0{second}"
        )
    (path.parent / "t3.jpg").write_bytes(path.with_stem("t3").read_bytes()[:9000])
    save_video(tmp_path / "flight/v.mp4", [string_photo(*(100, 300)[: 1 + n // 4], shift=4 * n) for n in range(8)])
    run = yolov5_ke.detect(source="flight", towers="towers.csv", nosave=True)
    play_both_ways(visit(run.report), run.folder, tmp_path)


def test_random_edits_of_placed_strings_give_one_work_list(visit, tmp_path):
    towers = [
        pylon("A", missing=[(0, 4), (0, 8), (3, 9)]),
        pylon("B", east=22, line="M"),
        pylon("C", north=300, strings=6),
        pylon("D", north=600),
    ]
    records = photos_of(towers, photos=4, faults=replace(USUAL, false_gap=0.1, illegible=0.3))
    records[1] = replace(records[1], capture=Capture(*position_at(10, 9)))
    run = yolov5_ke.report(run_of(tmp_path / "run", records, towers[:3]))
    assert any(row["joined"] for row in run.findings) and any(row["other_tower"] for row in run.findings)
    play_both_ways(visit(run.report), run.folder, tmp_path)


def play_both_ways(page, run, tmp_path):
    for seed in range(3):
        chance, folder = random.Random(seed), shutil.copytree(run, tmp_path / f"run{seed}")
        files = []
        for author in ("Ann", "Bo", "Cy"):
            page.evaluate("localStorage.clear()")
            page.goto((folder / "report.html").as_uri())
            if author == "Cy":  # on a page that has Ann's review built in, and with Bo's opened
                open_review(page, files[1])
            steps = [[chance.choice(ACTIONS), *(chance.random() for _ in range(8))] for _ in range(8 + 16 * seed)]
            page.evaluate(PLAY, [author, steps])
            files.append(saved(page, tmp_path))
            if author == "Bo":
                yolov5_ke.report(folder, review=files[0])
        yolov5_ke.report(folder, review=chance.sample(files, 3))
        assert page.evaluate(WORK_LIST) == work_list(folder), seed


def test_both_read_version_1_alike_and_the_browser_keeps_its_old_edits(surveyed, visit, tmp_path):
    (first, second), (kept, false) = ids_at(surveyed, "A"), ids_at(surveyed, "B")
    entries = {
        first.upper(): {"Decision": " Confirmed", "comment": 7, "class_name": "Broken", "at": 1.7e12, "severity": ""},
        second: {"same_as": first, "severity": "low"},
        kept: {"same_as": false},
        false: {"decision": "rejected"},
        "m1": {"file": "card2/DJI_0002.JPG", "frame": None, "box": [200.5, 160, 240, 200], "class_name": "defect"},
    }
    page, other = visit(surveyed.report), visit(surveyed.report)
    path = old_review_file(tmp_path / "old.json", **entries)
    assert "Opened 7 edits" in open_review(page, path)
    other.evaluate(
        "(findings) => localStorage.setItem(`yolov5-ke/${flight.run}`, JSON.stringify({ savedAt: 0, findings }))",
        entries,
    )
    other.reload()
    yolov5_ke.report(surveyed.folder, review=[path, saved(page, tmp_path)])
    assert page.evaluate(WORK_LIST) == other.evaluate(WORK_LIST) == work_list(surveyed.folder)
    assert len(json.loads((surveyed.folder / "records/review.json").read_text())["edits"]) == 7


def test_both_refuse_the_same_files(surveyed, visit, tmp_path):
    key, flight = ids_at(surveyed, "A")[0], RunPlan.load(surveyed.folder).flight

    def new(**edit):
        return json.dumps({"format_version": 2, "flight": flight, "edits": [{"kind": "comment", "target": key} | edit]})

    def old(**entry):
        return json.dumps({"format_version": 1, "findings": {"f000": entry}})

    page, before = visit(surveyed.report), contents(surveyed.folder)
    for text, message in [
        ("{", "not valid JSON"),
        ("[]", "no format_version"),
        ("null", "no format_version"),
        ('{"format_version": 3}', "newer than this release"),
        ('{"format_version": 2}', "it needs 'edits'"),
        ('{"format_version": 2, "edits": [3]}', "edit 1: expected 'key: value'"),
        ('{"format_version": 1, "findings": []}', "'findings'"),
        (new().replace(flight, "0123"), "review of another run"),
        (new(kind="constructor"), "'kind' can't be 'constructor'"),
        (new(target=" "), "it needs 'target'"),
        (new(valeu="x"), "unknown key 'valeu'"),
        (new(value=["x"]), "'value'"),
        (new(at="noon"), "'at'"),
        (new(at=-1), "'at'"),
        (new(overrules="Bo"), "'overrules'"),
        (new(kind="class", value="brokn"), "the class can't be 'brokn'"),
        (new(kind="mark", value="defect", box=[1, 1, 5, 5]), "it needs 'photo'"),
        (new(kind="mark", value="defect", box=[1, 1, "a", 5], photo="far.jpg"), "'box'"),
        (old(decision="confirmed"), "review of another run"),
        (old(decision="maybe"), "can't be 'maybe'"),
        (old(coment="x"), "unknown key 'coment'"),
        (old(box=[5, 5, 1, 1], class_name="defect", file="far.jpg"), "'box' can't be"),
        (old(box=[1, 1, 5, 5], class_name="defect", file="far.jpg"), "review of another run"),
    ]:
        path = save_text(tmp_path / "r.json", text)
        with pytest.raises(InputError, match=message):
            yolov5_ke.report(surveyed.folder, review=path)
        assert message in open_review(page, path)
    assert contents(surveyed.folder) == before and page.evaluate("work.review.edits") == []

    loose = review_file(
        tmp_path / "r.json", surveyed, (" Decision", key.upper(), "REJECTED"), ("tower", "far.jpg", "Z")
    )
    loose.write_bytes(b"\xef\xbb\xbf" + loose.read_bytes())
    assert "lacks 1 of the things that it names, such as Z" in open_review(page, loose)
    assert len(yolov5_ke.report(surveyed.folder, review=loose).findings) == page.evaluate("work.open.length") == 4


def test_every_photo_status_has_its_words():
    assert word_table()["photo_status"].keys() == set(Status)
