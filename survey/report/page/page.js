// Views, filters and keys. A list is drawn a part at a time, as it scrolls into sight.
const PART = 30;
const page = { view: "findings", place: null, items: [], drawn: 0, holder: null };

function showProgress() {
  showTotals();
  const unsaved = unsavedCount();
  $("#saved").textContent = unsaved ? `${counted(unsaved, "change")} not yet in a file${storage.works ? "" : ", and this browser keeps none"}` : "";
}

function drawUpTo(count) {
  for (; page.drawn < Math.min(count, page.items.length); page.drawn++) {
    filled(page.holder, {}, LISTS[page.view].draw(page.items[page.drawn], page.items[page.drawn - 1]));
  }
  nearTheEnd.disconnect();
  if (page.drawn < page.items.length) nearTheEnd.observe($("#more"));
}

const nearTheEnd = new IntersectionObserver(([end]) => end.isIntersecting && drawUpTo(page.drawn + PART), { rootMargin: "1200px" });

function show(view = page.view) {
  const list = LISTS[view];
  const items = list.items({ ...Object.fromEntries(new FormData($("#filters"))), place: page.place });
  Object.assign(page, { view, items, drawn: 0, holder: list.holder?.() ?? html("div") });
  cards.clear();
  cursor.chosen = view === "findings" ? items[0] : null;
  for (const element of document.querySelectorAll("[data-for]")) element.hidden = element.dataset.for !== view;
  for (const button of document.querySelectorAll("[data-view]")) button.ariaPressed = String(button.dataset.view === view);
  $("#place-filter").hidden = !page.place;
  $("#place-filter").textContent = page.place && `${page.place.title} ✕`;
  $("#list").replaceChildren(items.length ? page.holder : html("p", { class: "empty" }, list.empty));
  drawUpTo(PART);
}

function showPlace(place) {
  page.place = place;
  show(!place ? page.view : place.seen ? "findings" : "photos");
}

function step(by) {
  const place = Math.min(Math.max(page.items.indexOf(cursor.chosen) + by, 0), page.items.length - 1);
  drawUpTo(place + PART);
  choose(page.items[place]);
  cards.get(cursor.chosen.id).element.scrollIntoView({ block: "nearest" });
}

function nextClass(finding) {
  const names = [...usualSeverity.keys()];
  return names[(names.indexOf(classOf(finding)) + 1) % names.length];
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  c: (finding) => (edit(finding, { decision: "confirmed" }), step(1)),
  x: (finding) => (edit(finding, { decision: "rejected" }), step(1)),
  u: (finding) => edit(finding, { decision: "" }),
  t: (finding) => edit(finding, { class_name: nextClass(finding) }),
  m: (finding) => cards.get(finding.id).comment.focus(),
  g: join,
  ...Object.fromEntries(flight.severities.map((severity, level) => [level + 1, (finding) => edit(finding, { severity })])),
};

addEventListener("keydown", (event) => {
  const key = { arrowdown: "j", arrowup: "k" }[event.key.toLowerCase()] ?? event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) {
    if (key !== "escape" && !(key === "enter" && !event.shiftKey && event.target.type !== "file")) return;
    event.target.blur();
  } else if (key === "escape") cursor.joining ? join(cursor.joining) : say("");
  else if (key === "s") $("#save").click();
  else if (cursor.chosen && Object.hasOwn(KEYS, key)) KEYS[key](cursor.chosen);
  else return;
  event.preventDefault();
});
addEventListener("beforeprint", () => drawUpTo(Infinity));
addEventListener("beforeunload", (event) => !storage.works && unsavedCount() && event.preventDefault());
// Another tab's edits are taken in, or this one's next edit would write over them.
addEventListener("storage", () => (restore(), cards.forEach((card) => card.update()), showProgress()));

$("#save").addEventListener("click", () => (saveReview(), showProgress()));
$("#open").addEventListener("change", ({ target }) =>
  openReview(target.files[0])
    .then(() => (say(""), showProgress(), show()), (error) => say(`That file can't be opened: ${error.message}. Esc closes this.`))
    .finally(() => (target.value = "")),
);
$("#filters").addEventListener("input", ({ target }) => (show(), target.matches("select") && target.blur()));
$("#filters").addEventListener("submit", (event) => event.preventDefault());
$("#place-filter").addEventListener("click", () => showPlace(null));
for (const button of document.querySelectorAll("[data-view]")) button.addEventListener("click", () => show(button.dataset.view));
$("[data-view=places]").textContent = hasTowers ? "Towers" : "Sites";
$("[name=kind]").append(...[...usualSeverity.keys()].map((name) => html("option", { value: name }, name)));
$("[name=severity]").append(...[...flight.severities].reverse().map((name) => html("option", {}, name)));

takeIn({});
restore();
showTotals();
showPlan(showPlace);
showProgress();
show();
