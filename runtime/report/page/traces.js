// Each chain over time.

function tracePanel(figure, quantity, phases, title) {
  const lines = quantity.chains.map((chain) => phases.flatMap((phase) => chain[phase]).filter(([, value]) => value !== null));
  const points = lines.flat();
  if (points.length === 0) return null;
  const [xs, ys] = [0, 1].map((i) => points.map((point) => point[i]));
  const { x, y, frame, top, bottom } = plot({ width: 520, height: 230, xs, ys, across: "sweep", up: title });
  const warmup = phases.includes("warmup") && quantity.chains[0].warmup;
  const line = (each, i) =>
    shape("polyline", {
      // A lone point is drawn twice, so that its round ends make a dot.
      points: [each[0], ...each].filter(Boolean).map(([sweep, value]) => `${at(x(sweep))},${at(y(value))}`).join(" "),
      fill: "none",
      stroke: colourOf(i),
      "stroke-width": each.length === 1 ? 5 : quantity.chains[i].chain === figure.best ? 1.3 : 0.9,
      "stroke-linecap": "round",
      "stroke-linejoin": "round",
      opacity: 0.9,
    });
  return [
    warmup?.length > 0 && box(x(warmup[0][0]), top, x(warmup.at(-1)[0]) - x(warmup[0][0]), bottom - top, "#f1f3f5"),
    frame,
    lines.map(line),
  ];
}

function drawTraces(figure) {
  return unfolding(html("div"), figure.quantities, 3, (quantity) => {
    const name = quantity.name.replace(/^log_joint$/, "log joint").replace(/^size_/, "size of ");
    const hasWarmup = quantity.chains[0].warmup.length > 0;
    const panels = [
      hasWarmup && tracePanel(figure, quantity, ["warmup", "sample"], `${name}, with warm-up in grey`),
      tracePanel(figure, quantity, ["sample"], `${name} while sampling`),
    ].filter(Boolean);
    const width = Math.max(panels.length, 1) * 540 - 20;
    const entry = ({ chain }, i) => ({ text: `chain ${chain}${chain === figure.best ? " (reported)" : ""}`, colour: colourOf(i) });
    const key = legend(quantity.chains.map(entry), 232, width);
    return picture(`${name} trace`, drawing(width, key.bottom, `Trace of ${name}`, tiled(panels, 2, 540, 0), key.marks));
  });
}
