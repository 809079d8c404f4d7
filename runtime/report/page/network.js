// Clusters as boxes, joined by the strongest cells of their matrix. gtm has placed them already.

function arrowHead([x, y], [fromX, fromY], width) {
  const length = Math.hypot(x - fromX, y - fromY) || 1;
  const [dx, dy] = [(y - fromY) / length, (fromX - x) / length];
  const half = 2.6 + width * 0.7;
  return `M${x} ${y}L${at(fromX + dx * half)} ${at(fromY + dy * half)}L${at(fromX - dx * half)} ${at(fromY - dy * half)}z`;
}

function drawNetwork(figure) {
  const { sizes } = report.clusters[figure.clusters];
  const strongest = largest(figure.edges.map((edge) => edge.value));
  const weakest = smallest(figure.edges.map((edge) => edge.value));
  const widthFor = (value) => at(0.6 + 6.4 * Math.max(value / strongest, 0) ** 0.75);
  const name = (node) => clusterName(figure.clusters, figure.nodes[node].cluster);

  function edge({ from, to, value, points, tip: end }) {
    if (points.length === 0) return null;
    const width = widthFor(value);
    return shape(
      "g",
      { opacity: at(0.5 + 0.4 * (width / 7)) },
      tip(`${name(from)} ${figure.is_directed ? "to" : "and"} ${name(to)}: ${number(value)}`),
      shape("path", { d: `M${points[0]}C${points.slice(1).join(" ")}`, fill: "none", stroke: "#44505c", "stroke-width": width }),
      figure.is_directed && shape("path", { d: arrowHead(end, points.at(-1), width), fill: "#44505c" }),
    );
  }

  const most = largest(sizes);
  function node({ cluster, lines, size: [width, height], corner: [x, y] }) {
    const fill = shade(0.04 + (0.3 * sizes[cluster]) / most);
    const line = (text, i) =>
      label(x + width / 2, y + 17 + 14 * i, fitted(text, width - 4), { ...CENTRED, ...(i === 0 && { ...BOLD, "font-size": 11, fill: "#0b4f7c" }) });
    return shape(
      "g",
      { click: () => document.getElementById(cardId(figure.clusters, cluster))?.scrollIntoView() },
      tip(`${clusterName(figure.clusters, cluster)}: ${percent(sizes[cluster] / sum(sizes))}`),
      box(x, y, width, height, fill, { rx: 6, stroke: "#6f9dc0" }),
      lines.map(line),
    );
  }

  const [width, height] = figure.size;
  const key = [...new Set([weakest, strongest])].map((value, i) => [
    shape("path", { d: `M${4 + 110 * i} ${at(height + 14)}h36`, stroke: "#6b7580", "stroke-width": widthFor(value) }),
    label(46 + 110 * i, height + 18, number(value, 2), SMALL),
  ]);
  const svg = drawing(Math.max(width, 230), height + 28, `Network of ${figure.name}`, figure.edges.map(edge), figure.nodes.map(node), key);
  const hasWords = report.clusters[figure.clusters].words.some((words) => words.length > 0);
  return [
    heading(figure),
    picture(
      `${figure.name} network`,
      svg,
      "Wider lines have higher posterior means, and darker boxes are larger clusters. ",
      figure.is_directed && "An arrow goes from a row of the matrix to a column. ",
      `Each box has its cluster's ${hasWords ? "top labels" : "share"}.`,
    ),
  ];
}
