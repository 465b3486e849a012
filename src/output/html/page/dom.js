// Builds elements. Strings only ever become text nodes, so a name cannot become markup.
"use strict";

const byId = (id) => document.getElementById(id);

/** Children that are null or false are left out. An attribute "onclick" is a listener. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== null && child !== false) node.append(child);
  return node;
}

const code = (text) => element("code", {}, text);
/** Shows the commands that a message sets between backquotes as code. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));
const muted = (text) => element("span", { class: "muted" }, text);
const toned = (colour) => `--tone: var(--${colour})`;
const swatch = (colour, look = "") => element("span", { class: `swatch ${look}`, style: toned(colour) });

const summary = JSON.parse(byId("summary-data").textContent);
