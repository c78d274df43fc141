// What a reviewer can do, each as the edits of one action.
const marking = { isOn: false, className: flight.classes[0]?.name };
let joining = null;

const otherAuthors = (kind, target) => work.review.opinions(kind, target).map((edit) => edit.author).filter((author) => author !== store.author);
// One card shows all the views that the matcher joined, and is decided as a whole.
const viewsOf = (finding) => finding.group.filter((each) => each.matched === finding.matched);
const hasCard = (finding) => viewsOf(finding)[0] === finding;
const undoButton = () => button("", words("review.undo"), undo);

// Going against another reviewer makes a dispute. Only a decision taken in sight of the dispute settles it.
function decide(finding, value) {
  const views = viewsOf(finding).filter(({ decision }) => decision !== value);
  act(...views.map(({ id, decision }) => ({ kind: "decision", target: id, value, overrules: decision === "disputed" && value !== "unreviewed" ? otherAuthors("decision", id) : [] })));
}

// Each member is given it, and so keeps it if it is parted.
function giveToGroup(finding, kind, value) {
  act(...finding.group.map(({ id }) => ({ kind, target: id, value, overrules: otherAuthors(kind, id) })));
}

function setJoining(id) {
  joining = id;
  say(id ? words("finding.joining") : "");
  dispatchEvent(new Event("edited"));
}

// The first call chooses a finding, and the second joins another to it.
function join(finding) {
  const first = work.findings.get(joining);
  if (finding.decision === "rejected") return;
  setJoining(first ? null : finding.id);
  if (!first || first.lead === finding.lead) return;
  // Damage with no position never takes a tower's finding away with it.
  const [host, guest] = first.site.kind === "unknown" && finding.site !== first.site ? [finding, first] : [first, finding];
  act({ kind: "join", target: guest.id, value: host.id });
  if (host.site !== guest.site) say(words("finding.joined_across", { site: host.site.title }), undoButton());
}

const part = (finding) => act({ kind: "part", target: finding.id });

// A card leaves the others of its group, and keeps its own views. If it is the whole group, its first view leaves.
function partCard(finding) {
  const views = viewsOf(finding);
  if (views.length === finding.group.length) return part(finding);
  act(...views.map(({ id }) => ({ kind: "part", target: id })), ...views.slice(1).map(({ id }) => ({ kind: "join", target: id, value: views[0].id })));
}

function signOff(site) {
  act({ kind: "sign_off", target: site.signKey, value: work.signerOf(site) ? "unreviewed" : "signed" });
}

const checkStrings = (strings, value) => act(...strings.filter((each) => work.checkOf(each) !== value).map(({ key }) => ({ kind: "string", target: key, value })));

// With no name, the photo goes back to where its position puts it.
function giveToTower(photo, name) {
  const namesakes = [...towersByKey.values()].filter((site) => folded(site.id) === folded(name));
  const tower = towersByKey.get(name) ?? (namesakes.length === 1 ? namesakes[0] : null);
  if (tower || !name.trim()) act({ kind: "tower", target: photo.key, value: tower?.key ?? "" });
  else say(words("photo.unknown_tower", { name }));
}

function askForClass() {
  const name = (prompt(words("mark.ask_class")) ?? "").replace(/\s+/g, " ").trim();
  const known = [...work.classes.values()].find((each) => [each.name, each.title].map(folded).includes(folded(name)));
  if (name && !known) act({ kind: "new_class", target: name });
  return known?.name ?? name;
}

function markDamage(photo, corners, string) {
  const box = corners.map((value, index) => Math.round(clamp(value, 0, photo.size[index % 2])));
  if (box[0] >= box[2] || box[1] >= box[3]) return;
  const target = `m${randomHex(6)}`;
  act({ kind: "mark", target, value: marking.className, photo: photo.key, string: string?.key ?? "", box }, { kind: "decision", target, value: "confirmed" });
  say(words("mark.done", { title: work.findings.get(target).info.title }), undoButton());
}

function setMarking(isOn) {
  if (isOn) marking.className ||= askForClass();
  marking.isOn = isOn && Boolean(marking.className);
  document.body.classList.toggle("marking", marking.isOn);
  filled(refill($("#mark"), [words(marking.isOn ? "mark.stop" : "mark.start")]), { "aria-pressed": marking.isOn });
  $("#mark-class").hidden = !marking.isOn;
  fillClassMenu($("#mark-class"), marking.className);
  say(marking.isOn ? words("mark.hint") : "");
}

// The last choice, whose value is empty, asks for a new class.
function fillClassMenu(menu, chosen) {
  refill(menu, [...[...work.classes.values()].map((each) => option(each.name, each.title)), option("", words("mark.new_class"))]).value = chosen;
}
