// Making elements. Strings only ever become text nodes, so no name or note can become markup.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return put(node, children);
}

/** Replaces a node's children. Lists are flattened, and null and false are left out. */
function put(node, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false);
  node.replaceChildren(...kept);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Class names: the strings among the arguments. */
const classes = (...names) => ({ class: names.filter((name) => name).join(" ") });

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
