// Building the page. Text only ever becomes text nodes, so a file name or a comment can't be markup.
const flight = JSON.parse(document.getElementById("flight").textContent);
const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const counted = (count, one, many = one + "s") => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const dotted = (...parts) => parts.filter(Boolean).join(" · ");

function say(text) {
  $("#notice").textContent = text;
  $("#notice").hidden = !text;
}
