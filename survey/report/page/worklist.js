// The work list under a review, as in worklist/findings.py, finding.py and corrections.py.
const [NO_STRING, NOWHERE] = [-1, -1];
const { photos, sites } = flight;
for (const [number, photo] of photos.entries()) {
  Object.assign(photo, { number, home: sites[photo.home], key: photo.frame === undefined ? photo.file : `${photo.file}#${photo.frame}` });
}
const matchedIds = new Set(flight.findings.map((each) => each.matched).filter(Boolean));
const photosByKey = new Map(photos.map((photo) => [photo.key, photo]));
const photosAtHome = grouped(photos, (photo) => photo.home);
const towersByKey = new Map(sites.filter((site) => site.kind === "tower").map((site) => [site.key, site]));

const stringsOf = (photo) =>
  (photo.strings ??= (photo.stringRows ?? []).map(([index, id, box, window, confidence, site, rival, asset, flags, legibility, discs, discSize]) => ({
    photo, key: `${photo.key}@${box}`, index, id, box, window, confidence, home: sites[site], rival, asset, legibility, discs, discSize,
    ends: flags & 3, isCertain: Boolean(flags & 4), isDoubtful: Boolean(flags & 8), isBest: Boolean(flags & 16),
  })));
// Photos that show a site's strings, although they are mainly of another.
const inTheBackground = grouped(photos.flatMap((photo) => (photo.stringRows ?? []).filter((row) => sites[row[5]] !== photo.home).map((row) => [sites[row[5]], photo])), ([site]) => site);
const photoOfString = (key) => photosByKey.get(key.slice(0, key.lastIndexOf("@")));
const centreOf = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];
const isUnjudged = (photo) => rules.unjudged.includes(photo.status);
const rank = (severity) => SEVERITIES.indexOf(severity);
const best = (items, score) => items.reduce((kept, each) => (score(each) > score(kept) ? each : kept), items[0]);

function stringAround(photo, [x, y]) {
  const around = stringsOf(photo).filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
  return best(around.sort((a, b) => a.id - b.id), ({ box }) => -Math.hypot(box[0] + box[2] - 2 * x, box[1] + box[3] - 2 * y));
}

// These four are properties of `Finding` in worklist/finding.py.
function jointConfidence({ group }) {
  const scores = group.map((each) => each.source.confidence).filter((each) => each !== undefined).sort((a, b) => a - b);
  const [factor, most] = rules.contradicted;
  if (scores.length > 1) return 1 - scores.slice(0, -1).reduce((doubt, each) => doubt * (1 - each / 2), 1 - scores.at(-1));
  return scores[0] && scores[0] * factor ** Math.min(Math.max(...group.map((each) => each.source.contradictions ?? 0)), most);
}

function numberingOf({ lead, group }) {
  const camps = [...grouped(group.map((each) => each.source).filter((each) => each.disc && each.discs === each.chainDiscs), (each) => `${each.disc}/${each.discs}`).values()];
  const votes = (camp) => camp.length;
  const winners = camps.filter((camp) => votes(camp) === votes(best(camps, votes))).map(([first]) => first);
  const agreed = (name) => (winners.every((each) => each[name] === winners[0][name]) ? winners[0][name] : undefined);
  return winners.length ? [agreed("disc"), agreed("discs")] : [undefined, lead.source.chainDiscs];
}

const isWeak = ({ source, group, decision }) =>
  (source.contradictions >= rules.outvotedBy || (source.spot && source.confidence < rules.weakConfidence)) && group.length === 1 && decision === "unreviewed";
const otherSiteOf = ({ lead, group }) => (group.every((each) => each.rival && each.place === each.home) ? lead.rival : undefined);

class WorkList {
  constructor(edits) {
    this.review = new Replay(edits);
    this.classes = this.review.classes();
    this.#giveToTowers();
    this.#gatherFindings();
    this.#joinFindings();
    const leads = [...this.findings.values()].filter((each) => each.lead === each);
    for (const lead of leads) this.#giveOneClass(lead);
    this.#countMissingDiscs();
    for (const lead of leads) this.#giveOneSeverity(lead);
    for (const finding of this.findings.values()) finding.site = finding.lead.place;
    this.withFindings = new Set([...this.findings.values()].map((each) => each.place));
    this.open = leads.filter((each) => each.decision !== "rejected");
    this.openAt = grouped(this.open, (each) => each.site);
    this.rivalsAt = grouped(this.open.filter(otherSiteOf), otherSiteOf);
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

  siteOfString(string) {
    return this.given.get(string.photo) ?? string.home;
  }

  stringsAt(site) {
    const showing = new Set([...this.photosAt(site), ...(inTheBackground.get(site) ?? []).map(([, photo]) => photo)]);
    return [...showing].flatMap(stringsOf).filter((string) => this.siteOfString(string) === site);
  }

  // As `_counted_strings` in worklist/corrections.py.
  countedStringsAt(site) {
    const counts = (string) => this.checkOf(string) !== "rejected" && !(this.showingAnotherTower.has(string.photo) && string.photo.status === "read");
    return this.stringsAt(site).filter(counts).map((string) => ({
      ...string,
      ...(this.checkOf(string) === "checked" && { ends: 3, isCertain: true }),
      ...(this.given.has(string.photo) && { asset: string.home === site ? string.asset : NOWHERE, isDoubtful: false }),
    }));
  }

  signerOf(site) {
    const last = this.review.opinions("sign_off", site.signKey).at(-1);
    return last?.value === "signed" ? last.author : "";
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
      const finding = { id: source.id, source, photo, seen, decision, info: this.classes.get(name.toLowerCase()), missing: 0, missingOnChain: 0 };
      const [home, rival] = [sites[source.home], sites[source.rival]];
      const placed = { home, rival, place: this.given.get(photo) ?? home, matched: source.matched ?? source.id };
      this.findings.set(source.id, Object.assign(finding, placed, { lead: finding, group: [finding] }));
    };
    for (const each of flight.findings) add(each, photos[each.photo], each.detectedAs, each.seen);
    for (const mark of this.review.ofKind("mark")) {
      const photo = photosByKey.get(mark.photo);
      if (!photo?.size[0] || this.findings.has(mark.target)) continue;
      const string = stringsOf(photo).find(({ key }) => key === mark.string) ?? stringAround(photo, centreOf(mark.box));
      const onString = string && { chainDiscs: string.discs || undefined, spot: string.asset === NOWHERE ? undefined : [string.asset, 0.5] };
      add({ id: mark.target, box: mark.box, home: sites.indexOf(string?.home ?? photo.home), rival: (string ?? photo).rival, ...onString }, photo, mark.value, [[photo.number, string?.id ?? NO_STRING]]);
    }
  }

  #joinFindings() {
    const matched = grouped([...this.findings.values()].filter((each) => matchedIds.has(each.matched)), (each) => `${each.matched} ${each.place.key}`);
    const inOrder = (own) => own.sort((a, b) => (b.id === b.matched) - (a.id === a.matched) || compared(a.id, b.id)).map((each) => each.id);
    for (const ids of this.review.groups([...matched.values()].map(inOrder))) {
      const members = ids.map((id) => this.findings.get(id)).filter(Boolean);
      for (const group of grouped(members, (each) => each.decision === "rejected" && each.matched).values()) {
        for (const member of group) Object.assign(member, { lead: group[0], group });
      }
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
    for (const finding of missing.filter((each) => !isWeak(each))) {
      for (const key of finding.seen.map(keyOf)) onString.set(key, (onString.get(key) ?? new Set()).add(finding));
    }
    for (const finding of missing) {
      const own = finding.seen.find(([photo]) => photo === finding.photo.number);
      const beside = own[1] === NO_STRING || isWeak(finding) ? [finding] : [...onString.get(keyOf(own))];
      const isApart = ({ photo, source: { chain } }) => photo === finding.photo && chain && finding.source.chain && chain !== finding.source.chain;
      [finding.missing, finding.missingOnChain] = [beside, beside.filter((each) => !isApart(each))].map((some) => new Set(some.map((each) => each.lead)).size);
    }
  }

  #giveOneSeverity(lead) {
    const [missing, discs] = [best(lead.group, (each) => each.missingOnChain).missingOnChain, numberingOf(lead)[1] ?? lead.source.chainDiscs];
    const byShare = () => SEVERITIES.findLast((name) => 100 * missing >= rules.severities[name] * discs) ?? SEVERITIES[0];
    const suggested = missing && discs ? byShare() : missing > 1 ? "critical" : lead.info.severity;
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
  }

  #correctEvidence() {
    const rejections = this.review.ofKind("string").filter((edit) => edit.value === "rejected");
    const isStringless = (photo) => photo?.status === "read" && photo.stringRows && stringsOf(photo).every((each) => this.checkOf(each) === "rejected");
    this.stringless = new Set(rejections.map((edit) => photoOfString(edit.target)).filter(isStringless));
    this.showingAnotherTower = new Set([...this.findings.values()].filter((each) => each.site !== each.place).map((each) => each.photo));
    const unplaced = this.open.filter((each) => each.site.kind === "unknown").flatMap((each) => each.group);
    this.withUnplacedDamage = new Set(unplaced.flatMap((each) => each.seen.map(([photo]) => photo)));
    const checked = this.review.ofKind("string").map((edit) => photoOfString(edit.target)).filter(Boolean);
    const changed = [...new Set([...this.given.keys(), ...checked, ...this.showingAnotherTower])];
    const signed = new Set(this.review.ofKind("sign_off").map((edit) => edit.target));
    this.corrected = new Set([
      ...changed.flatMap((photo) => [photo.home, this.siteOf(photo), ...stringsOf(photo).map((each) => each.home)]),
      ...this.rivalsAt.keys(),
      ...sites.filter((site) => signed.has(site.signKey)),
    ]);
  }
}
