// Co-membership: how often each two members share a cluster.

function togetherPanel(figure, panel, side) {
  const members = entriesOf(panel.members);
  const size = side / members.length;
  const hasNames = size >= 9;
  const left = hasNames ? Math.min(130, largest(members.map(({ name }) => widthOf(name, 9)))) + 6 : 0;
  const paths = Array.from({ length: figure.shades + 1 }, () => "");
  panel.rows.forEach((runs, row) => {
    let column = 0;
    for (const [level, length] of runs) {
      paths[level] += `M${column} ${row}h${length}v1h-${length}z`;
      column += length;
    }
  });
  const clusters = panel.cluster_of_row;
  function clusterLabel(k) {
    const [first, end] = [clusters.indexOf(k), clusters.lastIndexOf(k) + 1];
    const text = fitted(report.clusters[figure.clusters].labels[k], Math.max((end - first) * size, 14), 11);
    return [
      rule(left + first * size + 1, 36, left + end * size - 1, 36, FAINT),
      (end - first) * size > 7 && label(left + ((first + end) / 2) * size, 32, text, { ...CENTRED, ...SMALL }),
    ];
  }
  const context = panel.within && entriesOf(panel.within)[0];
  const marks = [
    context && label(left, 13, fitted(context.name, 120), BOLD),
    context && label(left + widthOf(context.name) + 12, 13, fitted(context.about, side - widthOf(context.name) - 12, 11), SMALL),
    [...new Set(clusters)].map(clusterLabel),
    shape(
      "g",
      { transform: `translate(${at(left)} 40) scale(${size})`, "shape-rendering": "crispEdges" },
      paths.map((d, level) => d && shape("path", { d, fill: shade(level / figure.shades) })),
      members.map(({ name }, row) => box(0, row, members.length, 1, "#fff", { opacity: 0 }, tip(name))),
    ),
    hasNames && members.map(({ name }, row) => label(left - 5, 43 + (row + 0.5) * size, fitted(name, 130, 9), { ...LEFT_OF, "font-size": 9 })),
  ];
  return { marks, width: left + side + 18 };
}

function drawTogether(figure) {
  const side = Math.min(figure.panels.length === 1 ? (figure.panels[0].rows.length <= 56 ? 520 : 360) : 262, 18 * figure.panels[0].rows.length);
  const panels = figure.panels.map((panel) => togetherPanel(figure, panel, side));
  const [width, height] = [largest(panels.map((panel) => panel.width)), side + 54];
  const across = Math.min(panels.length, panels.length === 4 && width < 290 ? 4 : 3);
  const bottom = Math.ceil(panels.length / across) * height;
  const placed = tiled(panels.map(({ marks }) => marks), across, width, height);
  const key = shadeKey({ valueOf: (share) => share }, 0, bottom, "probability");
  const caption = `How often each two of ${figure.panels[0].members.name} share a ${report.clusters[figure.clusters].name} in the kept draws, in the order of their clusters. `;
  const svg = drawing(Math.max(across * width, 280), bottom + 28, `Co-membership of ${figure.name}`, placed, key);
  return [heading(figure), picture(`${figure.name} co-membership`, svg, caption)];
}
