// The reviewer's edits, by finding id. They are kept in the browser at once, and saved to a file on request.
const STORE = `yolov5-ke/${flight.run}`;
const edits = new Map(Object.entries(flight.review));
const findings = new Map(flight.findings.map((finding) => [finding.id, finding]));
const usualSeverity = new Map(flight.classes);
const photoNumbers = new Map(flight.photos.map((photo, number) => [`${photo.frame}/${photo.file}`, number]));
const followers = new Map();
const storage = { savedAt: 0, works: true };

const editOf = (finding) => edits.get(finding.id) ?? {};
const classOf = (finding) => editOf(finding).class_name || finding.foundAs;
const placeOf = (finding) => flight.photos[finding.photo].place;
const isRejected = (finding) => editOf(finding).decision === "rejected";
const decisionOf = (finding) => editOf(finding).decision || chosenIn(groupOf(leaderOf(finding)), "decision")[0] || "unreviewed";
const groupOf = (finding) => [finding, ...(followers.get(finding) ?? [])];
const chosenIn = (group, key) => group.map((each) => editOf(each)[key]).filter(Boolean);
const stands = (finding) => !isRejected(finding) && leaderOf(finding) === finding;

const suggestedFor = (finding) => (classOf(finding) === finding.builtAs ? finding.suggested : usualSeverity.get(classOf(finding)));

function severityOf(finding) {
  const chosen = chosenIn(groupOf(finding), "severity");
  const said = chosen.length ? chosen : groupOf(finding).map(suggestedFor);
  return editOf(finding).severity || flight.severities.findLast((severity) => said.includes(severity));
}

function leaderOf(finding) {
  for (const seen = new Set(); !seen.has(finding); ) {
    seen.add(finding);
    const other = findings.get(editOf(finding).same_as);
    if (other && !isRejected(other) && !isRejected(finding)) finding = other;
  }
  return finding;
}

function takeIn(entries) {
  for (const [id, edit] of Object.entries(entries ?? {})) {
    if ((edit.at ?? Infinity) >= (edits.get(id)?.at ?? 0)) edits.set(id, edit);
  }
  for (const [id, edit] of edits) {
    const photo = photoNumbers.get(`${edit.frame}/${edit.file}`);
    if (edit.box && photo !== undefined && !findings.has(id)) findings.set(id, { id, photo, box: edit.box });
  }
  findFollowers();
}

function findFollowers() {
  followers.clear();
  for (const [id, edit] of edits) {
    const finding = edit.same_as && findings.get(id);
    const leader = finding && leaderOf(finding);
    if (leader && leader !== finding) followers.set(leader, [...groupOf(leader).slice(1), finding]);
  }
}

function restore() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE)) ?? {};
    takeIn(stored.findings);
    storage.savedAt = Math.max(storage.savedAt, stored.savedAt ?? 0);
  } catch {
    storage.works = false;
  }
}

function keep() {
  try {
    localStorage.setItem(STORE, JSON.stringify({ savedAt: storage.savedAt, findings: Object.fromEntries(edits) }));
  } catch {
    storage.works = false;
  }
}

function change(id, changes) {
  const before = edits.get(id) ?? {};
  const after = { ...before, ...changes, at: Math.max(Date.now(), (before.at ?? 0) + 1, storage.savedAt + 1) };
  takeIn({ [id]: Object.fromEntries(Object.entries(after).filter(([, value]) => value !== "" && value !== undefined)) });
  keep();
}

function markMissed(photo, box) {
  const id = "m" + Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  change(id, { file: photo.file, frame: photo.frame, box, class_name: flight.classes[0][0], decision: "confirmed" });
}

function unsavedCount() {
  return [...edits].filter(([id, edit]) => edit.at > Math.max(storage.savedAt, flight.review[id]?.at ?? 0)).length;
}

function saveReview() {
  const content = { format_version: flight.reviewVersion, findings: Object.fromEntries(edits) };
  const address = URL.createObjectURL(new Blob([JSON.stringify(content, null, 1)], { type: "application/json" }));
  html("a", { href: address, download: "review.json" }).click();
  storage.savedAt = [...edits.values()].reduce((latest, edit) => Math.max(latest, edit.at ?? 0), Date.now());
  keep();
}

async function openReview(file) {
  const content = JSON.parse(await file.text());
  if (content.format_version !== flight.reviewVersion) throw new Error("it is no review file of this release");
  const own = Object.entries(content.findings).filter(
    ([id, edit]) => findings.has(id) || photoNumbers.has(`${edit.frame}/${edit.file}`),
  );
  if (!own.length) throw new Error("none of its findings are in this report");
  takeIn(Object.fromEntries(own));
  keep();
}
