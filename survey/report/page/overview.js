// The totals and the plan of the route.
const TONES = { "damage found": "damage", "no damage found": "sound", "fly again": "retake", "not inspected": "unseen-place" };
const PLAN = { width: 720, height: 270, margin: 30, mostLabels: 60 };
const METRES_A_DEGREE = 111195;
const places = flight.places.map((place, number) => ({ ...place, number, photos: 0, read: 0, retakes: 0 }));
const hasTowers = places.some((place) => place.kind === "tower");
const placeWord = hasTowers ? "tower" : "site";
for (const photo of flight.photos) {
  places[photo.place].photos += 1;
  places[photo.place].read += photo.status === "read";
  places[photo.place].retakes += Boolean(photo.retake);
}

const outcomeOf = (place) => (place.seen ? "damage found" : place.withoutFindings);
const lacksPosition = (photo) => !photo.position && photo.status !== "thermal" && photo.status !== "not-run";

function showTotals() {
  const all = [...findings.values()];
  for (const place of places) place.seen = place.findings = 0;
  for (const finding of all) {
    places[placeOf(finding)].seen += !isRejected(finding);
    places[placeOf(finding)].findings += stands(finding);
  }
  const count = (items, test) => items.filter(test).length;
  const standing = all.filter(stands);
  const located = places.filter((place) => place.kind === placeWord);
  const bySeverity = [...flight.severities].reverse().map((level) => [count(standing, (each) => severityOf(each) === level), level]);
  const having = (status) => count(flight.photos, (photo) => photo.status === status);
  const listed = (pairs) => pairs.filter(([number]) => number).map((pair) => pair.join(" ")).join(", ");
  const totals = [
    [standing.length, "findings", listed(bySeverity)],
    located.length && [count(located, (place) => place.seen), `${placeWord}s with damage`, `of ${located.length}`],
    [count(all, (finding) => decisionOf(finding) === "unreviewed"), "to review", `of ${all.length}`],
    hasTowers && [count(located, (place) => !place.seen && !place.read), "towers not inspected", listed([[count(located, (place) => !place.photos), "with no photo"]])],
    [flight.photos.length, "photos and frames", listed([[count(flight.photos, lacksPosition), "with no position"], [having("not-run"), "not yet run"], [having("thermal"), "thermal"]])],
    [count(flight.photos, (photo) => photo.retake), "photos to fly again", listed([[having("blurred"), "blurred"], [having("dark"), "dark"], [having("no-string"), "with no string"], [having("unreadable"), "unreadable"]])],
  ];
  $("#totals").replaceChildren(
    ...totals.filter(Boolean).map(([number, title, detail]) =>
      html("div", { class: "total" }, html("b", {}, number.toLocaleString("en")), title, html("span", { class: "soft" }, detail)),
    ),
  );
  for (const place of places) place.mark?.setAttribute("class", TONES[outcomeOf(place)]);
}

// Fitted to the flight and a little around it, since a utility's list may cover a province.
function projection(route) {
  const [latitude, longitude] = route[0];
  const flat = ([y, x]) => [(((x - longitude + 540) % 360) - 180) * Math.cos((latitude * Math.PI) / 180), latitude - y].map((degrees) => degrees * METRES_A_DEGREE);
  const bounds = (points) => [0, 1].map((axis) => points.reduce(([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]));
  const flown = route.map(flat);
  const inner = bounds(flown);
  const isNear = (point) => point.every((value, axis) => value > inner[axis][0] - 800 && value < inner[axis][1] + 800);
  const spans = bounds([...flown, ...places.filter((place) => place.position).map((place) => flat(place.position)).filter(isNear)]);
  const room = [PLAN.width, PLAN.height];
  const scale = Math.min(...spans.map(([low, high], axis) => (room[axis] - 2 * PLAN.margin) / Math.max(high - low, 100)));
  const project = (position) => flat(position).map((value, axis) => +(room[axis] / 2 + (value - (spans[axis][0] + spans[axis][1]) / 2) * scale).toFixed(1));
  return { scale, project };
}

function showPlan(onChosen) {
  const taken = flight.photos.filter((photo) => photo.position).sort((a, b) => ((a.time ?? "") < (b.time ?? "") ? -1 : +((a.time ?? "") > (b.time ?? ""))));
  $("#plan").hidden = !taken.length;
  if (!taken.length) return;
  PLAN.width = Math.max($("#plan svg").clientWidth, 300);
  const { scale, project } = projection(taken.map((photo) => photo.position));
  const stops = taken.map((photo) => project(photo.position));
  // A jump of kilometres was driven, not flown.
  const isFlown = (n) => n && Math.hypot(stops[n][0] - stops[n - 1][0], stops[n][1] - stops[n - 1][1]) < 2000 * scale;
  const shown = places.filter((place) => place.position).map((place) => [place, ...project(place.position)])
    .filter(([, x, y]) => x > 0 && x < PLAN.width && y > 0 && y < PLAN.height)
    .sort(([a], [b]) => b.seen - a.seen);
  const labels = [];
  for (const [place, x, y] of shown) {
    place.mark = svg("circle", { cx: x, cy: y, r: shown.length > 60 ? 4.5 : 7, click: () => onChosen(place) }, svg("title", {}, place.title));
    const isClear = labels.every(([, atX, atY]) => Math.abs(atX - x) > 70 || Math.abs(atY - y) > 16);
    if (isClear && labels.length < PLAN.mostLabels && (place.seen || shown.length <= PLAN.mostLabels)) labels.push([place, x, y]);
  }
  const metres = 10 ** Math.floor(Math.log10(160 / scale));
  filled($("#plan svg"), { viewBox: `0 0 ${PLAN.width} ${PLAN.height}` }, [
    svg("path", { d: stops.map((stop, n) => (isFlown(n) ? "L" : "M") + stop).join(""), "stroke-width": 1.2 }),
    svg("path", { d: [...new Set(stops.map((stop) => `M${stop}h0`))].join(""), "stroke-width": 5 }),
    svg("g", {}, ...shown.reverse().slice(-20000).map(([place]) => place.mark)),
    ...labels.map(([place, x, y]) => svg("text", { x, y: y - 13 }, place.id.slice(0, 14))),
    svg("path", { class: "scale", d: `M24,${PLAN.height - 10}v4h${metres * scale}v-4` }),
    svg("text", { x: 24 + (metres * scale) / 2, y: PLAN.height - 14 }, metres < 1000 ? `${metres} m` : `${metres / 1000} km`),
    svg("text", { x: PLAN.width - 16, y: 16 }, "N ↑"),
  ]);
}
