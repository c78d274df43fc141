// What changed since the earlier flight, with both pictures side by side. Python has compared the two.
const CHANGE_TONES = { new: "damage", "still open": "retake", repaired: "sound", "not seen again": "uninspected" };

function changeCard(change) {
  const side = (key, address, file) =>
    html("figure", {}, address ? html("img", { class: "picture", src: address, alt: words(key), loading: "lazy" }) : html("p", { class: "picture empty" }, words("comparison.no_picture")), html("figcaption", {}, dotted(words(key), file)));
  return html("article", { class: `card finding change ${CHANGE_TONES[change.change]}` },
    side("comparison.before", change.earlier_crop, change.earlier_file),
    side("comparison.after", change.crop, change.file),
    html("div", { class: "facts" }, html("div", { class: "row" }, html("span", { class: "badge" }, words(`change.${change.change}`)), html("h3", {}, change.title)), html("p", {}, dotted(change.siteTitle, change.location))),
  );
}

function* changeList(holder, filters) {
  const isShown = (each) => isAny(filters.change, each.change) && isAny(filters.site, sites[each.site]?.key) && matches(filters, each.siteTitle, each.file, each.earlier_file);
  holder.append(html("p", { class: "soft" }, words("comparison.note", { period: flight.since || "?" })));
  for (const [title, own] of grouped(flight.changes.filter(isShown), (each) => each.siteTitle)) {
    const cards = html("div", { class: "cards" });
    holder.append(html("section", {}, html("h2", {}, title), cards));
    for (const change of own) yield cards.append(changeCard(change));
  }
}
