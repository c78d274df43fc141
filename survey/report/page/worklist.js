// The work list under a review, as in worklist/findings.py and corrections.py.
const NO_STRING = -1;
const { photos, sites } = flight;
for (const [number, photo] of photos.entries()) {
  Object.assign(photo, { number, home: sites[photo.home], key: photo.frame === undefined ? photo.file : `${photo.file}#${photo.frame}` });
}
const photosByKey = new Map(photos.map((photo) => [photo.key, photo]));
const photosAtHome = grouped(photos, (photo) => photo.home);
const towersByKey = new Map(sites.filter((site) => site.kind === "tower").map((site) => [site.key, site]));

const stringsOf = (photo) =>
  (photo.strings ??= (photo.stringRows ?? []).map(([index, id, box, window, confidence, legibility, discs, discSize]) => (
    { photo, key: `${photo.key}@${box}`, index, id, box, window, confidence, legibility, discs, discSize }
  )));
const photoOfString = (key) => photosByKey.get(key.slice(0, key.lastIndexOf("@")));
const centreOf = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];
const isUnjudged = (photo) => rules.unjudged.includes(photo.status);
const rank = (severity) => SEVERITIES.indexOf(severity);
const best = (items, score) => items.reduce((kept, each) => (score(each) > score(kept) ? each : kept), items[0]);

function stringAround(photo, [x, y]) {
  const around = stringsOf(photo).filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
  return best(around.sort((a, b) => a.id - b.id), ({ box }) => -Math.hypot(box[0] + box[2] - 2 * x, box[1] + box[3] - 2 * y));
}

class WorkList {
  constructor(edits) {
    this.review = new Replay(edits);
    this.classes = this.review.classes();
    this.#gatherFindings();
    this.#joinFindings();
    const leads = [...this.findings.values()].filter((each) => each.lead === each);
    for (const lead of leads) this.#giveOneClass(lead);
    this.#countMissingDiscs();
    for (const lead of leads) this.#giveOneSeverity(lead);
    this.#giveToTowers();
    this.open = leads.filter((each) => each.decision !== "rejected");
    this.openAt = grouped(this.open, (each) => each.site);
    this.onPhoto = grouped(this.findings.values(), (each) => each.photo);
    this.#correctEvidence();
  }

  opinions(finding, kind) {
    return finding.group.flatMap((each) => this.review.opinions(kind, each.id));
  }

  siteOf(photo) {
    return this.given.get(photo) ?? photo.home;
  }

  photosAt(site) {
    const own = photosAtHome.get(site) ?? [];
    return this.corrected.has(site) ? [...own.filter((photo) => !this.given.has(photo)), ...(this.givenTo.get(site) ?? [])] : own;
  }

  checkOf(string) {
    return this.review.latest("string", string.key) || "unreviewed";
  }

  statusOf(photo) {
    return this.stringless.has(photo) ? "no-string" : photo.status;
  }

  // Photos listed elsewhere that may show this tower, and that were not judged or show damage.
  doubtsAt(site) {
    const isDoubt = (photo) => (this.given.has(photo) ? photo.hasRoute : isUnjudged(photo) || this.withUnplacedDamage.has(photo.number));
    return site.doubts.map((number) => photos[number]).filter(isDoubt);
  }

  // The photos that count for or against a tower.
  evidenceAt(site) {
    const own = this.photosAt(site).filter((photo) => !(this.showingAnotherTower.has(photo) && photo.status === "read"));
    return [...own, ...this.doubtsAt(site).filter(isUnjudged)];
  }

  #gatherFindings() {
    this.findings = new Map();
    const add = (source, photo, name, seen) => {
      const said = new Set(this.review.opinions("decision", source.id).map((edit) => edit.value));
      said.delete("unreviewed");
      const decision = said.size > 1 ? "disputed" : ([...said][0] ?? "unreviewed");
      const finding = { id: source.id, source, photo, seen, decision, info: this.classes.get(name.toLowerCase()), missing: 0 };
      this.findings.set(source.id, Object.assign(finding, { lead: finding, group: [finding] }));
    };
    for (const each of flight.findings) add(each, photos[each.photo], each.detectedAs, each.seen);
    for (const mark of this.review.ofKind("mark")) {
      const photo = photosByKey.get(mark.photo);
      if (!photo?.size[0] || this.findings.has(mark.target)) continue;
      const string = stringsOf(photo).find(({ key }) => key === mark.string) ?? stringAround(photo, centreOf(mark.box));
      add({ id: mark.target, box: mark.box }, photo, mark.value, [[photo.number, string?.id ?? NO_STRING]]);
    }
  }

  #joinFindings() {
    for (const ids of this.review.groups()) {
      const group = ids.map((id) => this.findings.get(id)).filter((each) => each && each.decision !== "rejected");
      for (const member of group) Object.assign(member, { lead: group[0], group });
    }
  }

  #giveOneClass(lead) {
    const chosen = this.opinions(lead, "class").sort((a, b) => a.at - b.at).at(-1);
    const info = chosen ? this.classes.get(chosen.value.toLowerCase()) : best(lead.group, (each) => rank(each.info.severity)).info;
    for (const each of lead.group) each.info = info;
  }

  #countMissingDiscs() {
    const missing = [...this.findings.values()].filter((each) => each.info.isMissing && each.decision !== "rejected");
    const onString = new Map();
    const keyOf = ([photo, string]) => photo + photos.length * (string - NO_STRING);
    for (const finding of missing) {
      for (const key of finding.seen.map(keyOf)) onString.set(key, (onString.get(key) ?? new Set()).add(finding.lead));
    }
    for (const finding of missing) {
      const own = finding.seen.find(([photo]) => photo === finding.photo.number);
      finding.missing = own[1] === NO_STRING ? 1 : onString.get(keyOf(own)).size;
    }
  }

  #giveOneSeverity(lead) {
    const suggested = lead.group.some((each) => each.missing > 1) ? "critical" : lead.info.severity;
    const severity = best(this.opinions(lead, "severity").map((edit) => edit.value), rank) ?? suggested;
    const review = ["disputed", "confirmed", "rejected", "unreviewed"].find((word) => lead.group.some((each) => each.decision === word));
    for (const each of lead.group) Object.assign(each, { severity, review });
  }

  #giveToTowers() {
    this.given = new Map();
    for (const { target } of this.review.ofKind("tower")) {
      const tower = towersByKey.get(this.review.latest("tower", target));
      if (tower && photosByKey.has(target)) this.given.set(photosByKey.get(target), tower);
    }
    this.givenTo = grouped(this.given.keys(), (photo) => this.given.get(photo));
    for (const finding of this.findings.values()) finding.site = this.siteOf(finding.lead.photo);
  }

  #correctEvidence() {
    const rejections = this.review.ofKind("string").filter((edit) => edit.value === "rejected");
    const isStringless = (photo) => photo?.status === "read" && photo.stringRows && stringsOf(photo).every((each) => this.checkOf(each) === "rejected");
    this.stringless = new Set(rejections.map((edit) => photoOfString(edit.target)).filter(isStringless));
    this.showingAnotherTower = new Set([...this.findings.values()].filter((each) => each.site !== this.siteOf(each.photo)).map((each) => each.photo));
    const unplaced = this.open.filter((each) => each.site.kind === "unknown").flatMap((each) => each.group);
    this.withUnplacedDamage = new Set(unplaced.flatMap((each) => each.seen.map(([photo]) => photo)));
    const changed = [...this.given.keys(), ...this.stringless, ...this.showingAnotherTower];
    this.corrected = new Set(changed.flatMap((photo) => [photo.home, this.siteOf(photo)]));
  }
}
