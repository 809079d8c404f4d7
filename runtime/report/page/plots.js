// The data, coloured by cluster.

const PLOT = { width: 520, height: 300 };

function clusterKey(figure) {
  const { sizes } = report.clusters[figure.clusters];
  const entries = figure.shown.map((k, i) => sizes[k] > 0 && { text: clusterName(figure.clusters, k), colour: colourOf(i) });
  const hasOthers = sizes.some((size, k) => size > 0 && !figure.shown.includes(k));
  return [...entries, hasOthers && { text: "smaller ones", colour: colourOf(-1) }].filter(Boolean);
}

function withKey(figure, kind, caption, ...marks) {
  const key = legend(clusterKey(figure), PLOT.height + 4, PLOT.width);
  const svg = drawing(PLOT.width, key.bottom, `${kind} of ${figure.name}`, marks, key.marks);
  return picture(`${figure.name} ${kind}`, svg, caption);
}

function drawHistogram(figure) {
  const totals = figure.counts[0].map((_, bin) => sum(figure.counts.map((counts) => counts[bin])));
  const edge = (bin) => figure.low + bin * figure.width;
  const { x, y, frame } = plot({ ...PLOT, xs: [edge(0), edge(totals.length)], ys: totals, across: figure.name, up: "rows", fromZero: true });
  const heights = totals.map(() => 0);
  const bars = figure.counts.map((counts, i) =>
    counts.map((count, bin) => {
      heights[bin] += count;
      const colour = colourOf(i < figure.shown.length ? i : -1);
      return count > 0 && box(x(edge(bin)), y(heights[bin]), x(edge(1)) - x(edge(0)) - 1, y(0) - y(count), colour);
    }),
  );
  return withKey(figure, "histogram", ["Rows by ", html("code", figure.name), ", stacked by their cluster."], frame, bars);
}

function drawScatter(figure) {
  const [xs, ys] = [0, 1].map((i) => figure.points.map((point) => point[i]));
  const { x, y, frame } = plot({ ...PLOT, xs, ys, across: figure.across, up: figure.name });
  const dots = figure.points.map(([across, up, k]) =>
    shape("circle", { cx: at(x(across)), cy: at(y(up)), r: 2.6, fill: colourOf(figure.shown.indexOf(k)), opacity: 0.75 }),
  );
  return withKey(figure, "scatter", "A dot for each row, coloured by its cluster.", frame, dots);
}

function drawSequences(figure) {
  const step = ([text, k]) =>
    html(
      "span.step",
      { style: `border-color:${colourOf(figure.shown.indexOf(k))}` },
      html("bdi", text),
      html("small", report.clusters[figure.clusters].labels[k]),
    );
  const sequence = ({ title, steps }) => html("p.sequence", title && html("b", html("bdi", title)), steps.map(step));
  return [heading(figure), figure.sequences.map(sequence)];
}
