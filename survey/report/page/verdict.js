// A tower's status and its reason. Python's stand, until this page's edits change what they rest on.
const asBuilt = new WorkList(flight.edits.map(completed));
const WHOLE = 3;

// As `whole_strings` and `coverage_of` in worklist/coverage.py.
function wholeStrings(views) {
  const ends = new Map();
  for (const { asset, isDoubtful, ends: bits } of views) if (asset !== NOWHERE && !isDoubtful) ends.set(asset, (ends.get(asset) ?? 0) | bits);
  return new Set([...ends.keys()].filter((asset) => ends.get(asset) === WHOLE));
}

function coverageOf(views) {
  const [whole, counted] = [wholeStrings(views), views.filter((view) => !view.isDoubtful)];
  const certain = [...new Set(counted.filter((view) => view.asset !== NOWHERE && view.isCertain).map((view) => view.asset))];
  const unplaced = [...grouped(counted.filter((view) => view.asset === NOWHERE), (view) => view.photo).values()];
  const most = (least, test) => unplaced.reduce((kept, own) => Math.max(kept, own.filter(test).length), least);
  const read = most(certain.filter((asset) => whole.has(asset)).length, (view) => view.ends === WHOLE);
  const unread = certain.filter((asset) => !whole.has(asset)).length + most(read, (view) => view.ends === WHOLE || view.isCertain) - read;
  return { read, unread, doubtful: views.length - counted.length, unplaced: unplaced.length };
}

// As `Grounds` in worklist/verdict.py.
function groundsAt(work, site) {
  const files = [...grouped(work.evidenceAt(site), (photo) => photo.file).values()];
  const seen = files.map((frames) => frames.map((photo) => work.statusOf(photo)).sort());
  return {
    statuses: seen.map((statuses) => rules.precedence.find((status) => statuses.includes(status)) ?? statuses[0]).sort(),
    coverage: flight.hasReader || site.listedStrings ? coverageOf(work.countedStringsAt(site)) : null,
    strays: work.doubtsAt(site).filter((photo) => !isUnjudged(photo)).length,
    rivals: work.rivalsAt.get(site)?.length ?? 0,
    signer: work.signerOf(site),
  };
}

// As `tower_verdict` there.
function statusFrom({ statuses, coverage, strays, rivals, signer }, listed) {
  const hasStrings = Object.values(coverage ?? {}).some(Boolean);
  const [read, illegible] = [["read"], rules.illegible].map((wanted) => statuses.filter((status) => wanted.includes(status)).length);
  const lacks = coverage && (read || hasStrings) && (coverage.unread || coverage.read < (listed ?? rules.fewestStrings));
  const isCovered = coverage?.read && !lacks && (listed || illegible < read);
  const faults = statuses.filter((status) => rules.unjudged.includes(status) && !(isCovered && rules.illegible.includes(status)));
  if (!statuses.length && !hasStrings) return "not inspected";
  if (signer) return "no damage found";
  if (!flight.canClear) return "not inspected";
  if (strays || rivals || faults.some((status) => rules.retakes.includes(status)) || (lacks && !faults.length)) return "fly again";
  return faults.length ? "not inspected" : read || coverage?.read ? "no damage found" : "fly again";
}

function verdictWithoutFindings(work, site) {
  if (work === asBuilt || !(site.doubts.length || work.corrected.has(site) || asBuilt.corrected.has(site))) return site.verdict;
  const grounds = groundsAt(work, site);
  if (JSON.stringify(grounds) === JSON.stringify(groundsAt(asBuilt, site))) return site.verdict;
  const status = statusFrom(grounds, site.listedStrings);
  return { status, reason: grounds.signer && status === "no damage found" ? words("reason.signed", { author: grounds.signer }) : words("site.changed") };
}

const statusAt = (work, site) => (work.openAt.has(site) ? "damage found" : verdictWithoutFindings(work, site).status);

function reasonAt(work, site) {
  const { status, reason } = verdictWithoutFindings(work, site);
  if (!work.openAt.has(site)) return reason;
  return [words("reason.findings", { count: work.openAt.get(site).length }), status !== "no damage found" && reason].filter(Boolean).join(words("page.semicolon"));
}

// The towers and sites of tower_status.csv.
const hasContent = (work, site) => work.photosAt(site).length || work.doubtsAt(site).length || work.countedStringsAt(site).length || work.withFindings.has(site);
const listedSites = (work) => sites.filter((site) => site.kind === "tower" || (site.kind === "site" && hasContent(work, site)));
