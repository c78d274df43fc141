// Reading a review file, with the checks of worklist/review.py and the migration of data/migrations.py.
class ReviewFault extends Error {}

function refuse(key, values) {
  throw new ReviewFault(words(`fault.${key}`, values));
}

const shown = (value) => JSON.stringify(value).slice(0, 80);
const folded = (text) => String(text).trim().toLowerCase();
const isMapping = (value) => typeof value === "object" && !Array.isArray(value);

// Its keys in lower case, less those with no value.
function parseMapping(content, known) {
  if (!isMapping(content)) refuse("not_pairs", { value: shown(content) });
  const pairs = Object.entries(content ?? {}).map(([key, value]) => [folded(key), value]);
  for (const [key] of pairs) if (known && !known.includes(key)) refuse("unknown_key", { key, choices: known.join(", ") });
  return Object.fromEntries(pairs.filter(([, value]) => value !== null));
}

function parseValue(key, value, field) {
  const isScalar = typeof value !== "object";
  if (field.type === "string" && isScalar) return String(value);
  if (field.type === "array" && Array.isArray(value) && value.every((each) => !field.items?.type || typeof each === field.items.type)) return value;
  const number = isScalar && String(value).trim() ? Number(value) : NaN;
  const isRightKind = field.type === "number" || (field.type === "integer" && Number.isInteger(number));
  if (isRightKind && number >= field.minimum && number <= field.maximum) return number;
  refuse("value", { key, value: shown(value) });
}

function parseRecord(content, { properties, required }) {
  const given = parseMapping(content, Object.keys(properties));
  for (const key of required) if (!(key in given)) refuse("needs", { key });
  return Object.fromEntries(Object.entries(given).map(([key, value]) => [key, parseValue(key, value, properties[key])]));
}

function migrateReview(review, fileName) {
  if (!("findings" in review) || "edits" in review) return review;
  if (!isMapping(review.findings)) refuse("value", { key: "findings", value: shown(review.findings) });
  const entries = new Map(Object.entries(review.findings).map(([id, entry]) => {
    const given = Object.fromEntries(Object.entries(parseMapping(entry, rules.version1.keys)).filter(([, value]) => value !== ""));
    return [folded(id), { ...given, at: Math.floor(parseValue("at", given.at ?? 0, { type: "number", minimum: 0, maximum: 2e14 })) }];
  }));
  const last = [...entries.values()].reduce((latest, entry) => Math.max(latest, entry.at), 0);
  const author = last ? `${fileName} ${new Date(last).toISOString().slice(0, 19).replace("T", " ")}` : fileName;
  const isRejected = (id) => folded(entries.get(id)?.decision) === "rejected";
  const edits = [];
  for (const [target, entry] of entries) {
    const shared = { target, author, at: entry.at };
    if (isRejected(target) || isRejected(folded(entry.same_as))) delete entry.same_as;
    if ("box" in entry) {
      const photo = "frame" in entry ? `${entry.file ?? ""}#${entry.frame}` : (entry.file ?? null);
      edits.push({ ...shared, kind: "mark", value: entry.class_name ?? "", photo, box: entry.box });
      delete entry.class_name;
    }
    for (const [name, kind] of Object.entries(rules.version1.kinds)) if (name in entry) edits.push({ ...shared, kind, value: entry[name] });
  }
  return { flight: review.flight ?? null, edits };
}

function chosenFrom(choices, key, value) {
  return choices.find((choice) => choice.toLowerCase() === folded(value)) ?? refuse("choice", { key, value, choices: choices.join(", ") });
}

function checkedEdit(edit, choices) {
  const kind = chosenFrom(Object.keys(rules.edits), "'kind'", edit.kind);
  const rule = rules.edits[kind];
  if (!edit.target.trim()) refuse("needs", { key: "target" });
  const target = { finding: folded(edit.target), name: edit.target.trim() }[rule.target] ?? edit.target;
  let value = rule.value === "finding" ? folded(edit.value) : edit.value;
  if (rule.value in choices) value = chosenFrom(choices[rule.value], `the ${rule.value}`, value);
  if (kind === "mark") {
    const { box } = edit;
    if (!(box.length === 4 && box[0] < box[2] && box[1] < box[3] && box.every((each) => Math.abs(each) < 1e9))) refuse("value", { key: "box", value: shown(box) });
    if (!edit.photo) refuse("needs", { key: "photo" });
  }
  return { ...edit, kind, target, value };
}

function eachEdit(entries, read) {
  return entries.map((entry, index) => {
    try {
      return read(entry);
    } catch (error) {
      throw error instanceof ReviewFault ? new ReviewFault(words("fault.edit", { number: index + 1, fault: error.message })) : error;
    }
  });
}

function parseReview(content, fileName, savedAt) {
  const review = parseRecord(migrateReview(parseMapping(content), fileName), rules.schemas.Review);
  const given = eachEdit(review.edits, (entry) => completed(parseRecord(entry, rules.schemas.Edit)));
  const added = given.filter((edit) => folded(edit.kind) === "new_class").map((edit) => edit.target.trim());
  const choices = { ...rules.choices, class: [...flight.classes.map((each) => each.name), ...added] };
  return { ...review, edits: eachEdit(given, (edit) => ({ ...checkedEdit(edit, choices), author: edit.author || fileName, at: edit.at || savedAt })) };
}

const markIds = (edits) => new Set(edits.filter((edit) => edit.kind === "mark").map((edit) => edit.target));

function checkFlight({ flight: theirs, run, edits }) {
  if (theirs) {
    if (theirs !== flight.id && run !== flight.run) refuse("other_flight", { theirs, ours: flight.id });
    return;
  }
  const marks = markIds(edits);
  const others = new Set(edits.map((edit) => edit.target).filter((target) => !marks.has(target)));
  if (!edits.length || flight.findings.some(({ id }) => others.has(id))) return;
  if (others.size || edits.some((edit) => edit.at < (rules.earliestReview ?? Infinity))) refuse("no_flight", { ours: flight.id });
}

// What the edits name and this run lacks.
function straysOf(edits) {
  const ids = new Set([...markIds(edits), ...flight.findings.map(({ id }) => id)]);
  const strings = { has: (key) => stringsOf(photoOfString(key) ?? {}).some((each) => each.key === key) };
  const known = { finding: ids, tower: towersByKey, site: new Set(sites.map((site) => site.signKey)), photo: photosByKey, string: strings };
  const named = edits.flatMap((edit) => [[rules.edits[edit.kind].target, edit.target], [rules.edits[edit.kind].value, edit.value], ["photo", edit.photo]]);
  return [...new Set(named.filter(([kind, key]) => key && known[kind] && !known[kind].has(key)).map(([, key]) => key))];
}

async function readReview(file) {
  if (file.size > rules.mostBytes) refuse("too_large", { count: rules.mostBytes >> 20 });
  const bytes = await file.arrayBuffer();
  let content;
  try {
    content = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    refuse(error instanceof TypeError ? "not_text" : "not_json");
  }
  const { format_version: version, ...rest } = content ?? {};
  if (Number.isNaN(parseFloat(version))) refuse("no_version");
  if (version > rules.version) refuse("newer", { version });
  const review = parseReview(rest, file.name, file.lastModified);
  checkFlight(review);
  return review.edits;
}
