// The report's data, and the one way in which elements are made: users' text only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== false && child != null) node.append(child);
  return node;
}

/** An element. A function among the attributes listens to the event of that name. */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const code = (text) => html("code", {}, text);

const largest = (numbers, least = 0) => numbers.reduce((most, number) => Math.max(most, number), least);
const lastPart = (name) => name.slice(name.lastIndexOf(".") + 1);
const matches = (name, wanted) => name.toLowerCase().includes(wanted.trim().toLowerCase());

/** A name without its skillset, if there is no other. */
const short = (name) => (data.skillsets === 1 ? name.slice(name.indexOf(".") + 1) : name);

/** The name of a variable's value, or its number of tokens. */
const shown = (variable, value) => variable.values[value] ?? String(value);

/** A link that shows lines of a source: `[file, first, last]`. */
function place(lines) {
  const file = data.files[lines[0]][0].split(/[\\/]/).pop();
  return html("a", { class: "place", href: "#", "data-lines": JSON.stringify(lines) }, `${file}:${lines[1]}`);
}

/** Scrolls a box, and never the page, so that an element is in its middle if it was out of sight. */
function centre(box, element, covered = 0) {
  const top = element.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (top < covered || top + element.offsetHeight > box.clientHeight) {
    box.scrollTop += top - (covered + box.clientHeight - element.offsetHeight) / 2;
  }
}
