// This reviewer's edits. The browser keeps them at once, and a file takes them on request.
const STORE = `yolov5-ke/edits/${flight.run}`;
const STORE_OF_VERSION_1 = `yolov5-ke/${flight.run}`;
const AUTHOR = "yolov5-ke/author";
const builtIn = new Set(asBuilt.review.edits.map(identityOf));
const store = { author: "", added: [], unsaved: new Set(), works: true };
let work = asBuilt;

const randomHex = (bytes) => Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
const actionOf = (edit) => `${edit.at} ${edit.author}`;

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    store.works = false;
  }
}

function replay() {
  store.added = merged(store.added).filter((edit) => !builtIn.has(identityOf(edit)));
  store.unsaved = new Set(store.added.map(actionOf).filter((action) => store.unsaved.has(action)));
  work = store.added.length ? new WorkList(merged(asBuilt.review.edits, store.added)) : asBuilt;
  dispatchEvent(new Event("edited"));
}

function keep() {
  withStorage((storage) => storage.setItem(STORE, JSON.stringify({ version: rules.version, edits: store.added.map(asEntry), unsaved: [...store.unsaved] })));
}

function restore() {
  store.author = withStorage((storage) => storage.getItem(AUTHOR)) ?? store.author;
  if (!store.author) rename("");
  withStorage((storage) => {
    const [kept, old] = [STORE, STORE_OF_VERSION_1].map((key) => JSON.parse(storage.getItem(key)));
    const edits = kept ? kept.edits.map(completed) : old ? parseReview({ findings: old.findings }, "review.json", 0).edits : [];
    // What is stored has all of this tab's edits too, unless storing them failed.
    store.added = [...(store.works ? [] : store.added), ...edits];
    store.unsaved = new Set([...(store.works ? [] : store.unsaved), ...(kept?.unsaved ?? edits.filter((edit) => edit.at > old.savedAt).map(actionOf))]);
  });
  replay();
}

const unnamed = (number) => words("review.unnamed", { number });

// Each browser has a name of its own, or two people's decisions would pass for one person's change of mind.
function rename(name) {
  const before = store.author;
  store.author = name.trim() || unnamed(randomHex(2));
  withStorage((storage) => storage.setItem(AUTHOR, store.author));
  if (before !== unnamed(before.slice(-4))) return;
  store.added = store.added.map((edit) => (edit.author === before && store.unsaved.has(actionOf(edit)) ? { ...edit, author: store.author } : edit));
  store.unsaved = new Set([...store.unsaved].map((action) => action.replace(` ${before}`, () => ` ${store.author}`)));
  keep();
  replay();
}

// One action, which comes after every edit that this page has seen, whatever the clocks say.
function act(...entries) {
  if (!entries.length) return;
  const at = Math.max(Date.now(), (work.review.edits.at(-1)?.at ?? 0) + 1);
  const edits = entries.map((entry) => completed({ ...entry, author: store.author, at }));
  store.added = [...store.added, ...edits];
  store.unsaved.add(actionOf(edits[0]));
  keep();
  replay();
}

const lastAction = () => work.review.live.findLast((edit) => edit.author === store.author && !["undo", "new_class"].includes(edit.kind));

function undo() {
  if (!lastAction()) return;
  act({ kind: "undo", target: String(lastAction().at) });
  say(words("review.undone"));
}

function saveReview() {
  const edits = work.review.edits.map((edit) => JSON.stringify(asEntry(edit))).join(",\n");
  // As `whereabouts` in worklist/review.py.
  const named = new Set(work.review.edits.flatMap((edit) => [edit.target, edit.value]));
  const boxes = flight.findings.filter(({ id }) => named.has(id)).map(({ id, photo, detectedAs, box }) => JSON.stringify({ id, photo: photos[photo].key, detected_as: detectedAs, box })).join(",\n");
  const text = `{"format_version": ${rules.version}, "flight": "${flight.id}", "run": ${JSON.stringify(flight.run)}, "edits": [\n${edits}\n], "boxes": [\n${boxes}\n]}\n`;
  const name = ["review", flight.name.slice(0, 60), flight.id, store.author].join(" ").replace(/[^\p{L}\p{N}]+/gu, "-");
  html("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: `${name}.json` }).click();
  store.unsaved.clear();
  keep();
  replay();
}

// Returns whether it was opened.
async function openReview(file) {
  try {
    const edits = await readReview(file);
    store.added = [...store.added, ...edits];
    keep();
    replay();
    const strays = straysOf(edits);
    say(dotted(words("review.opened", { count: edits.length }), strays.length && words("review.strays", { count: strays.length, example: strays[0] })));
    return true;
  } catch (error) {
    if (!(error instanceof ReviewFault)) throw error;
    say(words("fault.file", { name: file.name, fault: error.message }));
    return false;
  }
}
