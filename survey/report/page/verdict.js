// A tower's status and its reason. Python's stand, until this page's edits change which photos count for the tower.
const asBuilt = new WorkList(flight.edits.map(completed));

// All that a verdict rests on: a status for each file, and the number of nearby photos with damage and no position.
function groundsAt(work, site) {
  const files = [...grouped(work.evidenceAt(site), (photo) => photo.file).values()];
  const seen = files.map((frames) => frames.map((photo) => work.statusOf(photo)).sort());
  return {
    statuses: seen.map((statuses) => rules.precedence.find((status) => statuses.includes(status)) ?? statuses[0]).sort(),
    strays: work.doubtsAt(site).filter((photo) => !isUnjudged(photo)).length,
  };
}

// As `tower_verdict` in worklist/verdict.py.
function statusFrom({ statuses, strays }) {
  const faults = statuses.filter((status) => rules.unjudged.includes(status));
  if (!statuses.length || !flight.canClear) return "not inspected";
  if (strays || faults.some((status) => rules.retakes.includes(status))) return "fly again";
  return faults.length ? "not inspected" : statuses.includes("read") ? "no damage found" : "fly again";
}

function verdictWithoutFindings(work, site) {
  if (work === asBuilt || !(site.doubts.length || work.corrected.has(site) || asBuilt.corrected.has(site))) return site.verdict;
  const grounds = groundsAt(work, site);
  return JSON.stringify(grounds) === JSON.stringify(groundsAt(asBuilt, site)) ? site.verdict : { status: statusFrom(grounds), reason: words("site.changed") };
}

const statusAt = (work, site) => (work.openAt.has(site) ? "damage found" : verdictWithoutFindings(work, site).status);

function reasonAt(work, site) {
  const { status, reason } = verdictWithoutFindings(work, site);
  if (!work.openAt.has(site)) return reason;
  return [words("site.findings", { count: work.openAt.get(site).length }), status !== "no damage found" && reason].filter(Boolean).join("; ");
}

// The towers and sites of tower_status.csv.
const listedSites = (work) => sites.filter((site) => site.kind === "tower" || (site.kind === "site" && (work.photosAt(site).length || work.doubtsAt(site).length)));
