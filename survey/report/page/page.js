// The tab, the tower and the filters live in the address, so Back and reload keep them. A list is drawn as it scrolls.
const PART = 24;
const page = { filters: {}, parts: [], cards: [], chosen: null, drawing: null, drawn: 0, cardCount: 0 };
const FILTER_CHOICES = {
  class: () => [...work.classes.values()].map((each) => [each.name, each.title]),
  severity: () => Object.entries(flight.words.severity).reverse(),
  decision: () => Object.entries(flight.words.decision),
  check: () => [["best", words("filter.best")], ...Object.entries(flight.words.check)],
  change: () => Object.entries(flight.words.change),
  status: () => Object.entries(flight.words.status),
  photo: () => Object.entries(flight.words.photo_group),
};

const cardCount = () => countOf([...work.findings.values()], hasCard);

// A part of a list, drawn again whenever `describe` gives something new. With `keys` it can be chosen.
function live(element, describe, draw, keys) {
  let before;
  const update = () => {
    const shown = describe();
    if (JSON.stringify(shown) !== before) draw(shown);
    before = JSON.stringify(shown);
  };
  update();
  page.parts.push(update);
  if (keys) {
    const card = { element, keys };
    page.cards.push(card);
    filled(element, { pointerdown: () => choose(card), focusin: () => choose(card) });
  }
  return element;
}

function drawUpTo(count) {
  while (page.drawing && page.drawn < count) {
    if (page.drawing.next().done) page.drawing = null;
    else page.drawn++;
  }
  nearTheEnd.disconnect();
  if (page.drawing) nearTheEnd.observe($("#more"));
}

const nearTheEnd = new IntersectionObserver(([end]) => end.isIntersecting && drawUpTo(page.drawn + PART), { rootMargin: "1200px" });

// Sets the controls from the address, and returns what they then say, so that a stale address filters nothing unseen.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = Object.hasOwn(LISTS, given.get("view")) ? given.get("view") : flight.classes.length ? "findings" : "photos";
  const filters = { view, site: view !== "towers" && siteKeys.has(given.get("site")) ? given.get("site") : "" };
  for (const element of document.querySelectorAll("[data-for]")) element.hidden = element.dataset.for !== view;
  for (const each of document.querySelectorAll("[data-view]")) each.ariaPressed = each.dataset.view === view;
  for (const control of $("#filters").querySelectorAll("[name]")) {
    const [choices, value] = [FILTER_CHOICES[control.name]?.(), (!control.hidden && given.get(control.name)) || ""];
    if (choices && control.length !== choices.length + 1) refill(control, [option("", words(`filter.${control.name}`)), ...choices.map((choice) => option(...choice))]);
    if (control.value !== value) control.value = !choices || choices.some(([each]) => each === value) ? value : "";
    filters[control.name] = control.value;
  }
  return filters;
}

function show(least = PART) {
  commitTyping($("#list"));
  const filters = readAddress();
  Object.assign(page, { filters, parts: [], cards: [], chosen: null, drawn: 0, cardCount: cardCount() });
  const narrowing = [...$("#filters").querySelectorAll("[name]")].filter((each) => each.value).map((each) => each.selectedOptions?.[0].text ?? `“${each.value}”`);
  const named = [siteKeys.get(filters.site)?.title, ...narrowing].filter(Boolean);
  refill($("#filtered"), [words("filter.note", { filters: named.join(", ") }), button("link screen-only", words("filter.clear"), () => go({ view: filters.view }))]).hidden = !named.length;
  $("#list").classList.toggle("of-rejected", [filters.decision, filters.check].includes("rejected"));
  page.drawing = LISTS[filters.view](refill($("#list"), []), filters);
  drawUpTo(Math.max(least, PART));
  if (!page.drawn) $("#list").append(html("p", { class: "empty" }, words(narrowing.length ? "filter.nothing" : `empty.${filters.view}`)));
  if (marking.isOn && filters.view !== "strings" && !viewer.photo) setMarking(false);
  chooseInView();
}

function showAgain() {
  const top = scrollY;
  show(page.drawn + 1);
  scrollTo(0, top);
  chooseInView();
}

function go(filters, { replace = false, toList = false } = {}) {
  const address = `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", address);
  show();
  if (toList || $("#work").getBoundingClientRect().top < 0) $("#work").scrollIntoView();
  chooseInView();
}

// With no other filter, since one left over would hide the tower's findings.
function showSite(site) {
  const view = work.openAt.has(site) ? "findings" : statusAt(work, site) === "no damage found" || site.diagram ? "strings" : "photos";
  go({ view, site: site.key }, { toList: true });
}

// Text becomes an edit when its field is left.
function commitTyping(within = document) {
  if (within.contains(document.activeElement) && document.activeElement.matches("textarea, input")) document.activeElement.blur();
}

addEventListener("edited", () => {
  showTotals();
  showProgress();
  if (page.filters.view === "findings" && page.cardCount !== cardCount()) showAgain();
  else for (const update of page.parts) update();
});
addEventListener("popstate", () => ($("#viewer").close(), show()));
addEventListener("beforeprint", () => (commitTyping(), showAgain(), drawUpTo(Infinity)));
addEventListener("visibilitychange", () => commitTyping());
addEventListener("beforeunload", (event) => {
  commitTyping();
  if (!store.works && store.unsaved.size) event.preventDefault();
});
// Another tab's edits are taken in, or this one's next edit would write over them.
addEventListener("storage", ({ key }) => [STORE, AUTHOR].includes(key) && restore());

$("#author").addEventListener("change", ({ target }) => (rename(target.value), replay()));
$("#undo").addEventListener("click", undo);
$("#save").addEventListener("click", once(saveReview));
$("#open").addEventListener("change", async ({ target }) => {
  const files = [...target.files];
  target.value = "";
  target.blur();
  for (const file of files) if (!(await openReview(file))) break;
  showAgain();
});
$("#mark").addEventListener("click", once(() => setMarking(!marking.isOn)));
$("#mark-class").addEventListener("change", ({ target }) => {
  marking.className = target.value || askForClass() || marking.className;
  setMarking(true);
});
$("#filters").addEventListener("input", ({ target }) => go({ ...page.filters, [target.name]: target.value }, { replace: true }));
$("#filters").addEventListener("submit", (event) => event.preventDefault());
for (const each of document.querySelectorAll("[data-view]")) {
  each.addEventListener("click", () => go({ view: each.dataset.view, site: each.dataset.view === "towers" ? "" : page.filters.site }));
}
if (!towersByKey.size) $("[data-view=towers]").textContent = words("tab.sites");

restore();
showPlan(showSite);
setMarking(false);
show();
