// A finding's card.
function photoTitle(photo) {
  return photo.frame === undefined ? photo.file : words("photo.at_second", { file: photo.file, clock: new Date(photo.second * 1000).toISOString().slice(11, 19) });
}

const degrees = (position) => position.map((each) => each.toFixed(6)).join(", ");
const cameraFacts = (photo) =>
  dotted(
    photo.time?.replace("T", " "),
    photo.position ? words("photo.camera", { position: degrees(photo.position) }) : words("photo.unplaced"),
    photo.height !== undefined && words("photo.height", { metres: Math.round(photo.height) }),
    photo.heading !== undefined && words("photo.heading", { degrees: Math.round(photo.heading) }),
  );

function describeFinding(finding) {
  const [confidence, [disc, discs], views] = [jointConfidence(finding), numberingOf(finding), viewsOf(finding)];
  const suggestions = views.map((each) => work.findings.get(each.source.suggested)?.lead);
  const suggested = suggestions.find((each) => each && each !== finding.lead && each.decision !== "rejected" && finding.decision !== "rejected");
  const { contradictions } = finding.source;
  const said = (author, text) => words("finding.said", { author, text });
  const comments = work.opinions(finding, "comment").filter((edit) => edit.value);
  const own = comments.find((edit) => edit.author === store.author && edit.target === finding.id);
  const decisions = work.opinions(finding, "decision").filter((edit) => edit.value !== "unreviewed" && (finding.review === "disputed" || edit.author !== store.author));
  return {
    classes: [finding.severity, finding.review, finding.lead !== finding && "joined"],
    name: finding.info.name,
    title: dotted(finding.info.title, disc && words(discs ? "finding.disc" : "finding.disc_alone", { disc, discs })),
    choices: work.classes.size,
    severity: finding.severity,
    review: finding.review,
    decision: finding.decision,
    site: dotted(finding.site.title, locationOf(finding)),
    views: views.slice(1).map((each) => each.id),
    suggested: suggested?.id,
    doubts: dotted(
      otherSiteOf(finding) && words("finding.other_site", { site: otherSiteOf(finding).title }),
      contradictions && finding.group.length === 1 && words("finding.contradicted", { count: contradictions }),
    ),
    facts: dotted(
      confidence === undefined ? words("finding.marked") : words("finding.confidence", { percent: Math.min(Math.round(100 * confidence), 99) }),
      finding.missing > 1 && words("finding.missing", { count: finding.missing }),
      views.length > 1 && words("finding.views", { count: views.length }),
      finding.seen.length > 1 && words("finding.frames", { count: finding.seen.length }),
      finding.lead === finding ? finding.group.length > views.length && words("finding.joined", { count: finding.group.length - views.length }) : words("finding.same_as", { id: finding.lead.id }),
    ),
    others: [...new Set([
      ...decisions.map((edit) => said(edit.author, words(`decision.${edit.value}`))),
      ...comments.filter((edit) => edit !== own).map((edit) => said(edit.author, edit.value)),
    ])],
    comment: own?.value ?? "",
    isGrouped: finding.group.length > 1,
    isJoining: joining === finding.id,
  };
}

// Another sighting in small, with what can be done about it.
function otherView(id, action) {
  const view = work.findings.get(id);
  const near = around(centreOf(view.source.box), Math.max(3 * longSide(view.source.box), 160));
  return html("figure", { "data-view-id": id }, viewerLink(words("finding.close_up"), closeUp(view), view.photo, near), html("figcaption", {}, photoTitle(view.photo), action));
}

function findingCard(first) {
  const { id, photo, source: { box } } = first;
  const now = () => work.findings.get(id) ?? first;
  const give = (kind, value) => giveToGroup(now(), kind, value);
  const [badge, title, state, where, facts, others, printed] = [
    html("span", { class: "badge" }), html("h3"), html("span", { class: "state" }), html("p"), html("p", { class: "soft" }), html("div", { class: "others" }), html("p", { class: "print-only" }),
  ];
  const [doubts, views] = [html("p", { class: "doubts" }), html("div", { class: "views" })];
  const confirm = button("confirm", words("finding.confirm"), () => decide(now(), "confirmed"));
  const reject = button("reject", words("finding.reject"), () => decide(now(), "rejected"));
  const undecide = button("undecide", words("finding.undecide"), () => decide(now(), "unreviewed"));
  const [joiner, parter] = [button("join", words("finding.join"), () => join(now())), button("part", words("finding.part"), () => partCard(now()))];
  const kind = html("select", { class: "class", "aria-label": words("finding.class"), change() {
    const name = kind.value || askForClass();
    if (name) give("class", name);
    kind.value = now().info.name;
  } });
  const severity = html("select", { class: "severity", "aria-label": words("finding.severity"), change: () => give("severity", severity.value) },
    ...SEVERITIES.map((each) => option(each, words(`severity.${each}`))));
  const comment = html("textarea", { rows: 1, placeholder: words("finding.comment"), "aria-label": words("finding.comment"),
    change: () => comment.value !== printed.textContent && act({ kind: "comment", target: id, value: comment.value }) });
  const near = around(centreOf(box), Math.max(3 * longSide(box), 160));
  const element = html("article", { "data-id": id },
    viewerLink(words("finding.close_up"), closeUp(first), photo, near),
    viewerLink(words("zoom.fit"), wholePhoto(photo, [pointer(photo, box)]), photo),
    html("div", { class: "facts" },
      html("div", { class: "row" }, badge, title, state), where, facts, doubts, html("p", { class: "soft" }, dotted(cameraFacts(photo), id)), others,
      html("div", { class: "row screen-only" }, confirm, reject, undecide, kind, severity),
      html("div", { class: "row screen-only" }, comment, joiner, parter), printed,
    ),
    views,
  );

  function draw(shown) {
    element.className = ["card finding", ...shown.classes].filter(Boolean).join(" ");
    badge.textContent = words(`severity.${shown.severity}`);
    title.textContent = shown.title;
    state.textContent = shown.review === "unreviewed" ? "" : words(`decision.${shown.review}`);
    where.textContent = dotted(shown.site, photoTitle(photo));
    facts.textContent = shown.facts;
    doubts.textContent = shown.doubts;
    refill(views, [
      ...shown.views.map((view) => otherView(view, button("link screen-only", words("finding.part"), () => part(work.findings.get(view))))),
      shown.suggested && html("div", { class: "suggestion screen-only" }, html("p", {}, words("finding.suggested")),
        otherView(shown.suggested, button("link", words("finding.join_these"), () => act({ kind: "join", target: id, value: shown.suggested })))),
    ]);
    refill(others, [...shown.others.map((line) => html("p", {}, line)), shown.decision === "disputed" && html("p", { class: "soft screen-only" }, words("finding.settle"))]);
    fillClassMenu(kind, shown.name);
    severity.value = shown.severity;
    confirm.ariaPressed = shown.decision === "confirmed";
    reject.ariaPressed = joiner.disabled = shown.decision === "rejected";
    joiner.ariaPressed = shown.isJoining;
    parter.hidden = !shown.isGrouped;
    undecide.disabled = shown.decision === "unreviewed";
    if (printed.textContent !== shown.comment) comment.value = printed.textContent = shown.comment;
  }

  function nextClass() {
    const all = [...work.classes.values()];
    return all[(all.findIndex((each) => each.name === now().info.name) + 1) % all.length].name;
  }
  const keys = {
    c: () => (decide(now(), "confirmed"), step(1)),
    x: () => (decide(now(), "rejected"), step(1)),
    u: () => decide(now(), "unreviewed"),
    t: () => give("class", nextClass()),
    m: () => comment.focus(),
    g: () => join(now()),
    p: () => now().group.length > 1 && partCard(now()),
    v: () => openViewer(photo, near),
    ...Object.fromEntries(SEVERITIES.map((each, level) => [level + 1, () => give("severity", each)])),
  };
  return live(element, () => describeFinding(now()), draw, keys);
}
