// Elements and numbers. Text reaches the page only through `textNode`, so it is never markup.

const report = JSON.parse(document.getElementById("data").textContent);

// XML has no place for control characters, and an override would reverse the text around it.
const plain = (text) =>
  String(text).replace(/[\0-\x08\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g, " ");

const textNode = (text) => document.createTextNode(plain(text));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, plain(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child instanceof Node ? child : textNode(child));
  }
  return element;
}

// html("p.note", "text") or html("a", { href }, children).
function html(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return filled(document.createElement(tag), { class: classes.join(" ") || undefined, ...attributes }, children);
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), -Infinity);
const smallest = (numbers) => numbers.reduce((least, each) => Math.min(least, each), Infinity);

const withMinus = (text) => text.replaceAll("-", "−");

function number(value, digits = 3) {
  if (value === null) return "–";
  if (value !== 0 && Math.abs(value) < 1e-4) return withMinus(value.toExponential(1));
  const options = Math.abs(value) >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return withMinus(value.toLocaleString("en", options));
}

function percent(share) {
  if (share > 0 && share < 0.00005) return "<0.01%";
  return (100 * share).toFixed(share >= 0.0995 || share === 0 ? 0 : share >= 0.00995 ? 1 : 2) + "%";
}

const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// From Okabe and Ito's and Paul Tol's sets, which stay distinct with any kind of colour blindness.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#332288", "#999933"];
const colourOf = (index) => PALETTE[index] ?? "#b4b9bf";
const INK = "#1c2127";
const FAINT = "#5c6670";
const RULE = "#dde1e5";
const TINT = "#d5e6f2";

// Shows the first `count` of some things, and more at each press of a button.
function unfolding(container, things, count, draw, step = things.length) {
  let shown = 0;
  const button = html("button.more", { click: () => show(step) });
  function show(more) {
    button.before(...things.slice(shown, shown + more).map((thing, i) => draw(thing, shown + i)));
    shown += more;
    button.textContent = `${number(things.length - shown)} more`;
    if (shown >= things.length) button.remove();
  }
  container.append(button);
  show(things.length <= count + 1 ? things.length : count);
  return container;
}
