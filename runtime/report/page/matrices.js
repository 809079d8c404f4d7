// Heat maps.

// One hue from light to dark, so that it reads in grey too.
function shade(share) {
  const stops = [[247, 250, 253], [158, 202, 225], [33, 113, 181], [8, 40, 92]];
  const step = Math.min(Math.floor(share * 3), 2);
  const mix = (low, i) => Math.round(low + (stops[step + 1][i] - low) * (share * 3 - step));
  return `rgb(${stops[step].map(mix).join(",")})`;
}

// When most cells are small, shades go by the square root, so that those still show.
function shading(cells) {
  const values = cells.flat(Infinity).filter((value) => value !== null);
  const low = Math.min(0, smallest(values));
  const span = largest(values) - low || 1;
  const power = sum(values) / values.length - low < 0.12 * span ? 0.5 : 1;
  // The densities of a sparse network would all round to 0.00.
  const decimals = span < 0.3 || power < 1 ? 3 : 2;
  return { decimals, shareOf: (value) => (((value ?? low) - low) / span) ** power, valueOf: (share) => low + span * share ** (1 / power) };
}

function shadeKey(scale, x, y, title) {
  const [steps, width] = [24, 192];
  return [
    Array.from({ length: steps }, (_, i) => box(x + (i * width) / steps, y, width / steps + 0.5, 9, shade((i + 0.5) / steps))),
    [0, 0.5, 1].map((share, i) =>
      label(x + share * width, y + 22, number(scale.valueOf(share), 2), { ...SMALL, "text-anchor": ["start", "middle", "end"][i] }),
    ),
    label(x + width + 8, y + 9, title, SMALL),
  ];
}

// Labels above columns, turned upright if they do not fit, and the height that they take.
function columnLabels(entries, size) {
  const width = largest(entries.map((entry) => widthOf(entry.label, 11)));
  const font = { "font-size": 11 };
  if (width <= size - 1) {
    return { height: 16, draw: (entry, x, y) => label(x, y - 5, entry.label, { ...CENTRED, ...font }) };
  }
  const draw = (entry, x, y) =>
    label(0, 0, fitted(entry.label, 130, 11), { ...font, transform: `translate(${at(x + 4)} ${at(y - 5)}) rotate(-90)` });
  return { height: Math.min(width, 130) + 8, draw };
}

function heatCells(cells, rows, columns, scale, x, y, [width, height], { lower, upper } = {}) {
  const decimals = width >= 38 ? scale.decimals : 2;
  const write = (value) => (Math.abs(value) < 1 ? withMinus(value.toFixed(decimals)) : number(value, 3));
  return cells.map((row, i) =>
    row.map((value, j) => {
      const share = scale.shareOf(value);
      const [left, top] = [x + j * width, y + i * height];
      const story = `${[rows[i]?.name, columns[j].name].filter(Boolean).join(", ")}: ${number(value, 4)}`;
      const interval = lower ? ` (${number(lower[i][j])} to ${number(upper[i][j])})` : "";
      const ink = { ...CENTRED, "font-size": 10, fill: share > 0.55 ? "#fff" : INK, "pointer-events": "none" };
      const fits = value !== null && Math.abs(value) >= 0.5 / 10 ** decimals && widthOf(write(value), 10) < width - 4;
      return [
        box(left, top, width - 1, height - 1, shade(share), {}, tip(story + interval)),
        width >= 28 && fits && label(left + width / 2 - 0.5, top + height / 2 + 3, write(value), ink),
      ];
    }),
  );
}

function sidesOf({ rows, columns, draws_columns: drawsColumns }) {
  if (!rows) return `${columns.name} runs across`;
  if (rows.name !== columns.name) return `${rows.name} runs down, and ${columns.name} across`;
  return `The ${drawsColumns ? "given" : "first"} ${rows.name} runs down, and the ${drawsColumns ? "one drawn" : "second"} across`;
}

function drawMatrix(figure) {
  const [rows, columns] = [entriesOf(figure.rows), entriesOf(figure.columns)];
  const width = Math.max(14, Math.min(44, Math.floor(640 / columns.length)));
  const height = Math.min(width, rows.length > 16 ? 22 : 32);
  const [names, heads, scale] = [rowNames(rows), columnLabels(columns, width), shading(figure.cells)];
  const top = heads.height + 18;
  const bottom = top + rows.length * height;
  const svg = drawing(
    names.width + Math.max(columns.length * width, 280),
    bottom + 40,
    `Heat map of ${figure.name}`,
    label(names.width, 11, figure.columns.name, SMALL),
    figure.rows.items && label(0, top - 5, figure.rows.name, SMALL),
    columns.map((entry, j) => heads.draw(entry, names.width + (j + 0.5) * width, top)),
    rows.map((entry, i) => names.draw(entry, top + (i + 0.5) * height + 4)),
    rows.map((entry, i) => entry.lead && rule(0, top + i * height - 0.5, names.width + columns.length * width, top + i * height - 0.5, FAINT)),
    heatCells(figure.cells, rows, columns, scale, names.width, top, [width, height], figure),
    shadeKey(scale, names.width, bottom + 12, figure.estimate),
  );
  return [!figure.continues && heading(figure), picture(figure.name, svg, `${sidesOf(figure)}.`, figure.lower && ` Point at the cells for ${intervalMeaning()}.`)];
}
