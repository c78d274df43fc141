// The three lists. Each gives its items under the filters, and draws one of them.
const PHOTO_STATUSES = {
  "no-string": "no string found", blurred: "too blurred to judge", dark: "too dark to judge",
  unreadable: "unreadable", thermal: "thermal, passed over", "not-run": "not yet run",
  unsupported: "a format that can't be read", twin: "a twin, passed over",
};
const placeTitle = (place) => (place.kind === "site" && hasTowers ? `${place.title}, near no listed tower` : place.title);
const matches = (filters, place, ...texts) =>
  (!filters.place || filters.place === place) && [place.title, place.line, ...texts].join("\n").toLowerCase().includes(filters.text.trim().toLowerCase());

function worstFirst(chosen) {
  const weight = (finding) => (isRejected(finding) ? -9 : 0) + 2 * flight.severities.indexOf(severityOf(finding)) + (finding.confidence ?? 1);
  const byPlace = new Map();
  for (const [, finding] of chosen.map((each) => [weight(each), each]).sort(([a], [b]) => b - a)) {
    if (!byPlace.has(placeOf(finding))) byPlace.set(placeOf(finding), []);
    byPlace.get(placeOf(finding)).push(finding);
  }
  return [...byPlace.values()].flat();
}

function photoCard(photo) {
  const number = photoNumbers.get(`${photo.frame}/${photo.file}`);
  const marks = () => [...findings.values()].filter((each) => each.photo === number && !isRejected(each)).map((each) => outline(each.box));
  const onMarked = (box) => {
    markMissed(photo, box);
    card.replaceWith(photoCard(photo));
    showProgress();
  };
  const strings = photo.strings.map((crop) => outline(crop.slice(1), "string"));
  const card = html("article", { class: "card photo" },
    html("div", { class: "row" }, html("b", {}, photoTitle(photo)), photo.status !== "read" && html("span", { class: `key ${photo.retake ? "retake" : "unseen-place"}` }, PHOTO_STATUSES[photo.status])),
    html("p", { class: "soft" }, dotted(photo.position && placeTitle(places[photo.place]), cameraFacts(photo), photo.note)),
    photo.stem && html("div", { class: "strip" }, markable(photo, wholeOf(photo), [...strings, ...marks()], onMarked), ...photo.strings.map((crop) => markable(photo, crop, marks(), onMarked))),
  );
  return card;
}

const LISTS = {
  findings: {
    empty: "No findings. That covers only what was inspected: see the towers and photos too.",
    items: (filters) =>
      worstFirst([...findings.values()].filter((finding) =>
        [[filters.kind, classOf], [filters.severity, severityOf], [filters.decision, decisionOf]].every(([wanted, of]) => !wanted || wanted === of(finding)) &&
        matches(filters, places[placeOf(finding)], flight.photos[finding.photo].file, editOf(finding).comment, finding.id),
      )),
    draw(finding, before) {
      const place = places[placeOf(finding)];
      const isFirst = !before || placeOf(before) !== place.number;
      return [isFirst && html("h2", {}, placeTitle(place), html("small", {}, dotted(place.line, counted(place.photos, "photo")))), findingCard(finding)];
    },
  },
  places: {
    empty: "Nothing to list.",
    items: (filters) => places.filter((place) => place.position && (!filters.outcome || filters.outcome === outcomeOf(place)) && matches(filters, place)),
    holder: () => html("table", {}, html("tr", {}, ...[hasTowers ? "Tower" : "Site", "Line", "Outcome", "Findings", "Photos", "To retake"].map((title) => html("th", {}, title)))),
    draw: (place) => [
      html("tr", {}, ...[
        html("button", { class: "link", click: () => showPlace(place) }, placeTitle(place)), place.line,
        html("span", { class: `key ${TONES[outcomeOf(place)]}` }, outcomeOf(place)), place.findings, place.photos, place.retakes,
      ].map((cell) => html("td", {}, cell))),
    ],
  },
  photos: {
    empty: "No such photos.",
    items: (filters) =>
      flight.photos.filter((photo) => ({ "": true, retake: photo.retake, lost: lacksPosition(photo) })[filters.status] && matches(filters, places[photo.place], photo.file)),
    draw: (photo) => [photoCard(photo)],
  },
};
