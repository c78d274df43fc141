// A finding's card, and what a reviewer can do to it.
const cards = new Map();
const cursor = { chosen: null, joining: null };

function photoTitle(photo) {
  const clock = photo.frame && new Date(photo.second * 1000).toISOString().slice(11, 19);
  return photo.frame ? `${photo.file} at ${clock}` : photo.file;
}

const cameraFacts = (photo) =>
  dotted(
    photo.time?.replace("T", " "),
    photo.position ? `camera at ${photo.position.map((degrees) => degrees.toFixed(6)).join(", ")}` : "no position",
    photo.height !== undefined && `${Math.round(photo.height)} m up`,
    photo.heading !== undefined && `facing ${Math.round(photo.heading)}°`,
  );

function edit(finding, changes) {
  const leaders = [...followers.keys()];
  change(finding.id, changes);
  const touched = new Set([finding, ...leaders, ...followers.keys()].map((each) => each.id));
  for (const [id, card] of cards) {
    if (touched.has(id) || edits.get(id)?.same_as) card.update();
  }
  showProgress();
}

function decide(finding, decision) {
  edit(finding, { decision: editOf(finding).decision === decision ? "" : decision });
}

function join(finding) {
  const first = cursor.joining;
  cursor.joining = first || editOf(finding).same_as ? null : finding;
  say(cursor.joining ? "Now choose the finding that shows the same damage, and join again. Esc cancels." : "");
  if (!first && !cursor.joining) edit(finding, { same_as: "" });
  else if (first && leaderOf(first) !== leaderOf(finding)) edit(leaderOf(finding), { same_as: leaderOf(first).id });
  for (const each of [first, finding]) cards.get(each?.id)?.update();
}

function choose(finding) {
  const before = cursor.chosen;
  cursor.chosen = finding;
  for (const each of [before, finding]) cards.get(each?.id)?.update();
}

function findingCard(finding) {
  const photo = flight.photos[finding.photo];
  const menu = (label, key, choices) =>
    html("select", { "aria-label": label, change: (event) => (edit(finding, { [key]: event.target.value }), event.target.blur()) }, ...choices.map((choice) => html("option", { value: choice }, choice)));
  const [badge, title, verdict, printed] = [html("span", { class: "badge" }), html("h3"), html("span", { class: "soft" }), html("p", { class: "print-only" })];
  const confirm = html("button", { class: "confirm", click: () => decide(finding, "confirmed") }, "Confirm");
  const reject = html("button", { class: "reject", click: () => decide(finding, "rejected") }, "Reject");
  const joiner = html("button", { class: "join", click: () => join(finding) });
  const [kind, severity] = [menu("Class", "class_name", [...usualSeverity.keys()]), menu("Severity", "severity", flight.severities)];
  const comment = html("textarea", { class: "screen-only", rows: 1, placeholder: "Comment", "aria-label": "Comment", input: () => edit(finding, { comment: comment.value }) });
  const facts = html("div", { class: "facts" },
    html("div", { class: "row" }, badge, title, verdict),
    html("p", {}, photoTitle(photo)),
    html("p", { class: "soft" }, dotted(cameraFacts(photo), finding.id)),
    html("div", { class: "row screen-only" }, confirm, reject, kind, severity, joiner),
    comment, printed,
  );
  const element = html("article", { "data-id": finding.id, pointerdown: () => choose(finding), focusin: () => choose(finding) }, closeUp(finding), context(finding), facts);

  function update() {
    const [leader, decision] = [leaderOf(finding), decisionOf(finding)];
    element.className = ["card finding", severityOf(finding), decision, leader !== finding && "joined", cursor.chosen === finding && "chosen"].filter(Boolean).join(" ");
    badge.textContent = severity.value = severityOf(finding);
    kind.value = classOf(finding);
    title.textContent = flight.titles[classOf(finding)];
    verdict.textContent = dotted(
      finding.foundAs ? `${Math.round(100 * finding.confidence)}% confidence` : "marked by the reviewer",
      finding.missing > 1 && `${finding.missing} discs missing on this string`,
      finding.frames > 1 && `seen in ${finding.frames} frames`,
      decision,
      leader !== finding && `same damage as ${leader.id}`,
    );
    confirm.ariaPressed = String(editOf(finding).decision === "confirmed");
    reject.ariaPressed = String(isRejected(finding));
    joiner.ariaPressed = String(cursor.joining === finding);
    joiner.textContent = editOf(finding).same_as ? "Unjoin" : "Join";
    printed.textContent = editOf(finding).comment ?? "";
    if (comment.value !== printed.textContent) comment.value = printed.textContent;
  }
  update();
  cards.set(finding.id, { element, comment, update });
  return element;
}
