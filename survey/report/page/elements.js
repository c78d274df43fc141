// Building the page. Text only ever becomes text nodes, so a file name or a comment can't be markup.
const flight = JSON.parse(document.getElementById("flight").textContent);
const $ = (selector) => document.querySelector(selector);
const numbers = new Intl.NumberFormat(flight.words.page.language);

// As `words` in wording.py.
function words(key, values = {}) {
  const [section, name] = key.split(".");
  const entry = flight.words[section][name] ?? name;
  const form = Array.isArray(entry) ? entry[Number(values.count !== 1)] : entry;
  return form.replace(/\{(\w+)\}/g, (_, field) => (field === "count" ? numbers.format(values.count) : values[field]));
}

function filled(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const refill = (element, children) => (element.replaceChildren(), filled(element, {}, children));
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const option = (value, title) => html("option", { value }, title);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The second click of a double click does nothing.
const once = (action) => (event) => event.detail < 2 && action(event);
const button = (kind, title, action) => html("button", { type: "button", class: kind, click: once(action) }, title);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function say(text, ...buttons) {
  const close = filled(button("", "✕", () => say("")), { "aria-label": words("page.close") });
  refill($("#notice"), [html("span", {}, text), ...buttons, close]).hidden = !text;
}
