// The keys. They act only on a card that is in view.
const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
let wasPointer = false;

function choose(card) {
  page.chosen?.element.removeAttribute("aria-current");
  page.chosen = card;
  card?.element.setAttribute("aria-current", true);
}

function isInView({ element }) {
  const { top, bottom, height } = element.getBoundingClientRect();
  const start = Math.max($(".bar").getBoundingClientRect().bottom, 0);
  return Math.min(bottom, innerHeight) - Math.max(top, start) > Math.min(height, innerHeight - start) / 2;
}

function chooseInView() {
  if (!page.chosen || !isInView(page.chosen)) choose(page.cards.find(isInView));
}

function step(by) {
  const index = page.chosen ? page.cards.indexOf(page.chosen) + by : 0;
  drawUpTo(index + PART);
  choose(page.cards[clamp(index, 0, page.cards.length - 1)]);
  page.chosen?.element.scrollIntoView({ block: "nearest" });
}

// Under a layout with no Latin letters, a key means what its place on the keyboard does.
function keyOf({ key, code }) {
  const [, digit, letter] = /^(?:Digit(\d)|Key(\w))$/.exec(code) ?? [];
  return (/^[\x20-\x7e]+$/.test(key) ? key : (digit ?? letter ?? key)).toLowerCase();
}

// A key that is held repeats a move, and never an edit.
function actionFor(key, isHeld) {
  if (viewer.photo && Object.hasOwn(VIEWER_KEYS, key)) return VIEWER_KEYS[key];
  if (!viewer.photo && Object.hasOwn(MOVES, key) && page.cards.length) return () => step(MOVES[key]);
  if (isHeld) return null;
  if (key === "escape") return marking.isOn ? () => setMarking(false) : viewer.photo ? null : () => setJoining(null);
  if (key === "d" && (viewer.photo || page.filters.view === "strings")) return () => setMarking(!marking.isOn);
  if (key === "z" || key === "s") return key === "z" ? undo : saveReview;
  if (viewer.photo || !Object.hasOwn(page.cards[0]?.keys ?? {}, key)) return null;
  return page.chosen?.keys[key] ?? (() => step(0));
}

addEventListener("keydown", (event) => {
  wasPointer = false;
  const key = keyOf(event);
  const isUndo = key === "z" && !event.shiftKey && !event.altKey;
  if (event.isComposing || ((event.ctrlKey || event.metaKey || event.altKey) && !isUndo)) return;
  if (event.target.matches("input:not([type=file]), textarea, select")) {
    if (key !== "escape" && !(key === "enter" && !event.shiftKey && !event.target.matches("select"))) return;
    event.preventDefault();
    return event.target.blur();
  }
  chooseInView();
  const action = actionFor(key, event.repeat);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("scroll", chooseInView, { passive: true });
addEventListener("pointerdown", () => (wasPointer = true), true);
// A menu gives the keys back after the mouse has chosen from it. While a word is typed into it, it keeps them.
addEventListener("change", ({ target }) => wasPointer && target.matches("select") && target.blur());
