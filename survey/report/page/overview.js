// The totals, which count the rows of findings.csv and tower_status.csv.
const lacksPosition = (photo) => !photo.position && !["thermal", "twin", "not-run"].includes(photo.status);
const needsRetake = (photo) => rules.retakes.includes(work.statusOf(photo));
const countOf = (items, test) => items.reduce((sum, each) => sum + Boolean(test(each)), 0);
const photoCounts = { unplaced: countOf(photos, lacksPosition), retakes: countOf(photos, (photo) => rules.retakes.includes(photo.status)) };

function showTotals() {
  const listed = listedSites(work);
  const byStatus = grouped(listed, (site) => statusAt(work, site));
  const bySeverity = grouped(work.open, (each) => each.severity);
  const kinds = new Set(listed.map((site) => site.kind));
  const ofSites = words(kinds.size > 1 ? "total.of_both" : kinds.has("tower") ? "total.of_towers" : "total.of_sites", { count: listed.length });
  const ifAny = (key, count) => count && words(key, { count });
  const disputed = countOf(work.open, (each) => each.review === "disputed");
  const totals = [
    ["findings", work.open.length, SEVERITIES.toReversed().filter((each) => bySeverity.has(each)).map((each) => `${bySeverity.get(each).length} ${words(`severity.${each}`)}`).join(", ")],
    ["to_review", disputed + countOf(work.open, (each) => each.review === "unreviewed"), ifAny("total.disputed", disputed)],
    ["photos", photos.length, dotted(ifAny("total.retakes", photoCounts.retakes + work.stringless.size), ifAny("total.unplaced", photoCounts.unplaced))],
    ...(listed.length ? ["damage found", "fly again", "not inspected"] : []).map((status) => [status, byStatus.get(status)?.length ?? 0, ofSites]),
  ];
  // Weights that can find no damage must not show "0 findings".
  const canFind = flight.classes.length || work.findings.size;
  refill($("#totals"), totals.filter(([key]) => canFind || ["photos", "not inspected"].includes(key)).map(([key, count, detail]) =>
    html("div", { class: "total", "data-total": key }, html("b", {}, numbers.format(count)), words(`total.${key}`, { count }), html("span", { class: "soft" }, detail || "")),
  ));
  const unplaced = work.open.filter((each) => each.site.kind === "unknown");
  refill($("#unplaced"), unplaced.length ? [words("page.unplaced", { count: unplaced.length }), button("link screen-only", words("page.show_them"), () => showSite(unplaced[0].site))] : []).hidden = !unplaced.length;
}

function showProgress() {
  $("#saved").textContent = store.unsaved.size ? dotted(words("review.unsaved", { count: store.unsaved.size }), !store.works && words("review.not_kept")) : "";
  $("#undo").disabled = !lastAction();
  if (document.activeElement !== $("#author")) $("#author").value = store.author;
}
