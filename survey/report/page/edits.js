// A review's edits and what they come to, as in worklist/edits.py.
const rules = flight.rules;
const SEVERITIES = rules.choices.severity;
const BLANK_EDIT = Object.fromEntries(Object.entries(rules.schemas.Edit.properties).map(([name, field]) => [name, field.default]));
const identities = new WeakMap();

const completed = (entry) => ({ ...BLANK_EDIT, ...entry });
const asEntry = (edit) => Object.fromEntries(Object.entries(edit).filter(([, value]) => value && value.length !== 0));
const compared = (a, b) => (a < b ? -1 : Number(a > b));

function identityOf(edit) {
  if (!identities.has(edit)) identities.set(edit, JSON.stringify(Object.keys(BLANK_EDIT).map((name) => edit[name])));
  return identities.get(edit);
}

function merged(...reviews) {
  const distinct = new Map(reviews.flat().map((edit) => [identityOf(edit), edit]));
  return [...distinct.values()].sort((a, b) => a.at - b.at || compared(a.author, b.author));
}

class Replay {
  #opinions = new Map(Object.keys(rules.edits).map((kind) => [kind, new Map()]));

  constructor(edits) {
    this.edits = edits;
    const undone = new Set(edits.filter((edit) => edit.kind === "undo").map((edit) => `${edit.target} ${edit.author}`));
    this.live = edits.filter((edit) => !undone.size || !undone.has(`${edit.at} ${edit.author}`));
    for (const edit of this.live) {
      const others = this.opinions(edit.kind, edit.target).filter(({ author }) => author !== edit.author && !edit.overrules.includes(author));
      this.#opinions.get(edit.kind).set(edit.target, [...others, edit]);
    }
  }

  ofKind(...kinds) {
    return this.live.filter((edit) => kinds.includes(edit.kind));
  }

  opinions(kind, target) {
    return this.#opinions.get(kind).get(target) ?? [];
  }

  latest(kind, target) {
    return this.opinions(kind, target).at(-1)?.value ?? "";
  }

  classes() {
    const classes = new Map(flight.classes.map((each) => [each.name.toLowerCase(), each]));
    for (const { kind, target } of this.edits) {
      if (kind === "new_class" && !classes.has(target.toLowerCase())) classes.set(target.toLowerCase(), { name: target, title: target, severity: "medium" });
    }
    return classes;
  }

  groups(matched) {
    const groupOf = new Map(matched.flatMap((group) => group.map((id) => [id, group])));
    const groupWith = (id) => groupOf.get(id) ?? groupOf.set(id, [id]).get(id);
    for (const { kind, target, value } of this.ofKind("join", "part")) {
      const own = groupWith(target);
      if (kind === "part") {
        own.splice(own.indexOf(target), 1);
        groupOf.delete(target);
      } else if (groupWith(value) !== own) {
        const host = groupWith(value);
        for (const id of own) {
          host.push(id);
          groupOf.set(id, host);
        }
      }
    }
    return new Set(groupOf.values());
  }
}
