// Drawings. All their style is in attributes, so a saved one looks the same anywhere.

const SVG_FONT = "Helvetica, Arial, sans-serif";

const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const at = (coordinate) => Math.round(coordinate * 10) / 10;
const tip = (text) => shape("title", {}, text);

const label = (x, y, text, attributes = {}) => shape("text", { x: at(x), y: at(y), ...attributes }, text);
const LEFT_OF = { "text-anchor": "end" };
const CENTRED = { "text-anchor": "middle" };
const BOLD = { "font-weight": "bold" };
const SMALL = { fill: FAINT, "font-size": 11 };

const box = (x, y, width, height, fill, attributes = {}, ...children) =>
  shape("rect", { x: at(x), y: at(y), width: at(width), height: at(height), fill, ...attributes }, children);

const rule = (x1, y1, x2, y2, stroke = RULE) =>
  shape("line", { x1: at(x1), y1: at(y1), x2: at(x2), y2: at(y2), stroke });

// Panels of one size, in rows of `across`.
const tiled = (panels, across, width, height) =>
  panels.map((marks, i) => shape("g", { transform: `translate(${at((i % across) * width)} ${at(Math.floor(i / across) * height)})` }, marks));

function drawing(width, height, title, ...children) {
  const [w, h] = [Math.ceil(width), Math.ceil(height)];
  const style = { "font-family": SVG_FONT, "font-size": 12, fill: INK };
  return shape("svg", { width: w, height: h, viewBox: `0 0 ${w} ${h}`, role: "img", "aria-label": title, ...style }, box(0, 0, w, h, "#fff"), children);
}

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size = 12) {
  ruler.font = `${size}px ${SVG_FONT}`;
  return ruler.measureText(text).width;
}

function fitted(text, width, size = 12) {
  if (widthOf(text, size) <= width) return text;
  const letters = [...text];
  while (letters.length > 1 && widthOf(letters.join("") + "…", size) > width) letters.pop();
  return letters.join("").trimEnd() + "…";
}

// The names at the left of rows, and the width that they take.
function rowNames(entries, most = 400) {
  const nameWidth = Math.min(220, largest([0, ...entries.map((entry) => widthOf(entry.lead ?? entry.name))]));
  const aboutWidth = Math.min(most - nameWidth, largest([0, ...entries.map((entry) => widthOf(entry.about, 11))]));
  const width = nameWidth + (aboutWidth > 0 ? aboutWidth + 8 : 0) + 10;
  const draw = (entry, y) => [
    label(0, y, fitted(entry.lead ?? entry.name, nameWidth)),
    entry.about && label(nameWidth + 8, y, fitted(entry.about, aboutWidth, 11), SMALL),
  ];
  return { width, draw };
}

// Round numbers between two limits.
function ticks(low, high, wanted, areWhole) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(areWhole ? 1 : 0, power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step || 0);
}

// A frame with two scales, wide enough for the given values.
function plot({ width, height, xs, ys, across, up, fromZero }) {
  function range(values, margin) {
    const [low, high] = [smallest(values), largest(values)];
    const room = high - low > 1e-9 * Math.abs(high) ? margin * (high - low) : Math.max(Math.abs(high) / 100, 0.5);
    return [low - room, high + room];
  }
  const [left, right] = range(xs, fromZero ? 0 : 0.015);
  const [bottom, top] = fromZero ? [0, largest(ys) * 1.05] : range(ys, 0.05);
  const yTicks = ticks(bottom, top, 5, ys.every(Number.isInteger));
  const margin = largest([10, ...yTicks.map((value) => widthOf(number(value, 12), 11))]) + 10;
  const x = (value) => margin + ((value - left) / (right - left)) * (width - margin - 14);
  const y = (value) => 24 + ((top - value) / (top - bottom)) * (height - 60);
  const frame = [
    label(0, 12, fitted(up, width - 10), BOLD),
    yTicks.map((value) => [
      rule(x(left), y(value), x(right), y(value)),
      label(margin - 6, y(value) + 4, number(value, 12), { ...LEFT_OF, ...SMALL }),
    ]),
    rule(x(left), y(bottom), x(right), y(bottom), FAINT),
    ticks(left, right, width / 90, xs.every(Number.isInteger)).map((value) => [
      rule(x(value), y(bottom), x(value), y(bottom) + 4, FAINT),
      label(x(value), y(bottom) + 16, number(value, 12), { ...CENTRED, ...SMALL }),
    ]),
    label((x(left) + x(right)) / 2, height - 4, across, { ...CENTRED, ...SMALL }),
  ];
  return { x, y, frame, top: y(top), bottom: y(bottom) };
}

// Rows of coloured squares with names, from `top` down.
function legend(entries, top, width) {
  let [x, y] = [0, top];
  const marks = entries.map(({ text, colour }) => {
    const shown = fitted(text, 200, 11);
    const needed = widthOf(shown, 11) + 30;
    if (x + needed > width) [x, y] = [0, y + 17];
    x += needed;
    return [box(x - needed, y + 2, 10, 10, colour), label(x - needed + 14, y + 11, shown, { "font-size": 11 })];
  });
  return { marks, bottom: y + 18 };
}

// It shrinks with a narrow window while its type stays legible, and then scrolls.
function framed(svg) {
  const least = 0.72 * svg.viewBox.baseVal.width;
  return html("div.frame", html("div", { style: `min-width:${Math.round(least)}px` }, svg));
}

function saveButton(name, draw) {
  function click() {
    const text = '<?xml version="1.0" encoding="UTF-8"?>\n' + new XMLSerializer().serializeToString(draw());
    const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    html("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.svg` }).click();
  }
  return html("button.save", { click }, "Save as SVG");
}

// A drawing with a caption, and a button that saves it.
const picture = (name, svg, ...caption) =>
  html("figure", framed(svg), html("figcaption", caption, " ", saveButton(name, () => svg)));
