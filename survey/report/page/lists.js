// The lists. All but the towers' are drawn tower by tower, so they give the items at one tower under the filters.
const siteKeys = new Map(sites.map((site) => [site.key, site]));
const isAny = (wanted, value) => !wanted || wanted === value;
const matches = (filters, ...texts) => !filters.text || texts.join("\n").toLowerCase().includes(folded(filters.text));
const statusKey = (status) => html("span", { class: `key ${TONES[status]}` }, words(`status.${status}`));
const urgency = ({ lead }) => (lead.decision === "rejected" ? -9 : 0) + 2 * rank(lead.severity) + (jointConfidence(lead) ?? 1);
const worstFirst = (findings) => findings.map((each) => [urgency(each), each]).sort(([a], [b]) => b - a).map(([, each]) => each);

function siteHeading(site) {
  const element = html("h2");
  const isJudged = site.kind !== "unknown";
  const describe = () => [statusAt(work, site), reasonAt(work, site), work.photosAt(site).length, Boolean(work.signerOf(site))];
  return live(element, describe, ([status, reason, count, isSigned]) => {
    const canSign = isJudged && (isSigned || (count > 0 && ["fly again", "not inspected"].includes(status)));
    refill(element, [
      site.title,
      isJudged && statusKey(status),
      html("small", {}, dotted(isJudged && reason, words("site.photos", { count }), site.position && degrees(site.position))),
      canSign && filled(button("confirm sign-off screen-only", words("site.sign_off"), () => signOff(site)), { title: words("site.sign_off_hint"), "aria-pressed": isSigned }),
    ]);
  });
}

function siteRow(site) {
  const element = html("tr");
  return live(element, () => [statusAt(work, site), reasonAt(work, site), work.openAt.get(site)?.length ?? 0, work.photosAt(site).length], ([status, ...cells]) =>
    refill(element, [button("link", site.title, () => showSite(site)), statusKey(status), ...cells].map((cell) => html("td", {}, cell))),
  );
}

function photoCard(photo) {
  const [markers, status, where] = [svg("g"), html("span"), html("span")];
  const tower = html("input", { class: "screen-only", list: "tower-keys", placeholder: words("photo.give"), "aria-label": words("photo.give"), change: () => giveToTower(photo, tower.value),
    focus: () => $("#tower-keys").firstChild ?? refill($("#tower-keys"), [...towersByKey].map(([key, site]) => option(key, site.title))) });
  const element = html("article", { class: "card photo" },
    photo.stem && viewerLink(words("zoom.fit"), wholePhoto(photo, [markers]), photo),
    html("div", { class: "row" }, html("b", {}, photoTitle(photo)), status),
    html("p", { class: "soft" }, where, " · ", dotted(cameraFacts(photo), photo.note, ...new Set((photo.others ?? []).map(([title]) => title)))),
    towersByKey.size > 0 && tower,
  );
  const describe = () => ({
    status: work.statusOf(photo),
    site: work.siteOf(photo).title,
    givenTo: work.given.get(photo)?.key ?? "",
    boxes: damageOn(photo).map((each) => each.source.box),
    strings: stringsOf(photo).filter((each) => work.checkOf(each) !== "rejected").map((each) => each.box),
  });
  return live(element, describe, (shown) => {
    refill(markers, [...[...shown.strings, ...(photo.others ?? []).map(([, box]) => box)].map((box) => outline(box, "string")), ...shown.boxes.map((box) => pointer(photo, box))]);
    status.className = `key ${needsRetake(photo) ? "retake" : "uninspected"}`;
    status.textContent = words(`photo_status.${shown.status}`);
    status.hidden = shown.status === "read";
    where.textContent = dotted(shown.site, shown.givenTo && words("photo.given", { author: work.review.opinions("tower", photo.key).at(-1).author }));
    tower.value = shown.givenTo;
  }, photo.stem && { v: () => openViewer(photo) });
}

// Each of these generators adds to `holder`, and yields after every card.
function* bySite(holder, filters, candidates, itemsAt, card, ending) {
  const chosen = siteKeys.get(filters.site);
  for (const site of chosen ? [chosen] : candidates) {
    const items = itemsAt(site);
    if (!items.length && !chosen) continue;
    const cards = html("div", { class: `cards ${filters.view}` });
    const section = holder.appendChild(html("section", {}, siteHeading(site), site.diagram && filters.view !== "photos" && towerDiagram(site), cards));
    for (const item of items) yield cards.append(card(item));
    if (ending && items.length) section.append(ending(items));
  }
}

const LISTS = {
  findings(holder, filters) {
    const isShown = (each) =>
      isAny(filters.class, each.info.name) && isAny(filters.severity, each.severity) && isAny(filters.decision, each.review) &&
      (!filters.text || matches(filters, each.site.title, ...viewsOf(each).flatMap((view) => [view.photo.file, view.id]), ...work.opinions(each, "comment").map((edit) => edit.value)));
    const leads = worstFirst([...work.findings.values()].filter((each) => each.lead === each));
    const shown = grouped(leads.flatMap((lead) => lead.group).filter((each) => hasCard(each) && isShown(each)), (each) => each.site);
    return bySite(holder, filters, shown.keys(), (site) => shown.get(site) ?? [], findingCard);
  },
  strings(holder, filters) {
    const isShown = (each, site) => each.photo.stem && matches(filters, site.title, each.photo.file) && (filters.check === "best" || isAny(filters.check, work.checkOf(each)));
    const isBest = (each) => each.isBest || each.asset === NOWHERE;
    function stringsAt(site) {
      const strings = doubtfulFirst(work.stringsAt(site).filter((each) => isShown(each, site)));
      return [...strings.filter(isBest), ...(filters.check === "best" ? [] : strings.filter((each) => !isBest(each)))];
    }
    return bySite(holder, filters, sites, stringsAt, stringTile, checkTheRest);
  },
  *towers(holder, filters) {
    const columns = [towersByKey.size ? "tower" : "site", "status", "reason", "findings", "photos"];
    const rows = html("tbody");
    for (const site of listedSites(work)) {
      if (!isAny(filters.status, statusAt(work, site)) || !matches(filters, site.title)) continue;
      if (!rows.firstChild) holder.append(html("table", {}, html("thead", {}, html("tr", {}, ...columns.map((name) => html("th", {}, words(`column.${name}`))))), rows));
      yield rows.append(siteRow(site));
    }
  },
  ...(flight.changes && { changes: changeList }),
  photos(holder, filters) {
    const isInGroup = { retake: needsRetake, unplaced: lacksPosition }[filters.photo] ?? (() => true);
    const photosAt = (site) => [...work.photosAt(site), ...(filters.photo === "retake" ? work.doubtsAt(site) : [])];
    return bySite(holder, filters, sites, (site) => photosAt(site).filter((photo) => isInGroup(photo) && matches(filters, site.title, photo.file)), photoCard);
  },
};
