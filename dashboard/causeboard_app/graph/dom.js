// Every name reaches the page as a text node, never as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function legendEntry({ text, color, dashes, arrow, mark }) {
  const pattern = Array.isArray(dashes) ? dashes.join(" ") : dashes ? "5 4" : "none";
  const line = shape("path", { d: `M0 6H${arrow ? 22 : 28}`, stroke: color, "stroke-width": 2, "stroke-dasharray": pattern });
  const head = arrow ? [shape("path", { d: "M20 2l8 4-8 4z", fill: color })] : [];
  const sample = shape("svg", { width: 28, height: 12, "aria-hidden": true }, line, ...head);
  return element("span", {}, sample, mark ? element("b", { style: `color: ${color}` }, mark) : "", text);
}

function isDark(node) {
  const [red, green, blue] = getComputedStyle(node).color.match(/[\d.]+/g).map(Number);
  return red + green + blue > 384;
}

function loadLibrary() {
  window.causeboardLibrary ??= new Promise((onload, onerror) =>
    document.head.append(element("script", { src: "./vis-network.js", onload, onerror })),
  );
  return window.causeboardLibrary;
}
