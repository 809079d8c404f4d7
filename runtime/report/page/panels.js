// A small heat map for each member of a plate.

const PANELS_SHOWN = 12;
// For the search box, which offers to show a member's panel.
const panelChoosers = [];

function panelsDrawing(figure, chosen, scale) {
  const rows = figure.rows ? entriesOf(figure.rows) : [null];
  const columns = entriesOf(figure.columns);
  const size = columns.length > 8 ? 14 : 30;
  const heads = columnLabels(columns, size);
  const left = figure.rows ? Math.min(90, largest(rows.map((row) => widthOf(row.label, 11)))) + 6 : 0;
  const width = Math.max(left + columns.length * size, 160) + 20;
  const top = heads.height + (chosen.some(({ entry }) => entry.about) ? 32 : 18);
  const height = top + rows.length * Math.min(size, 24) + 16;
  const across = Math.max(1, Math.min(chosen.length, [12, 6, 4, 3, 2].find((count) => count * width <= 1160) ?? 1));
  const panel = ({ entry, cells }) => [
    label(0, 12, fitted(entry.name, width - 26), BOLD),
    tip(`${entry.name} ${entry.about}`),
    entry.about && label(0, 26, fitted(entry.about, width - 22, 11), SMALL),
    columns.map((column, j) => heads.draw(column, left + (j + 0.5) * size, top)),
    rows.map((row, r) => row && label(left - 6, top + (r + 0.5) * Math.min(size, 24) + 3, fitted(row.label, 90, 11), { ...LEFT_OF, "font-size": 11 })),
    heatCells(figure.rows ? cells : [cells], rows, columns, scale, left, top, [size, Math.min(size, 24)]),
  ];
  const bottom = Math.ceil(chosen.length / across) * height;
  const panels = tiled(chosen.map(panel), across, width, height);
  return drawing(Math.max(across * width, 280), bottom + 28, `Heat maps of ${figure.name}`, panels, shadeKey(scale, 0, bottom, figure.estimate));
}

function drawPanels(figure) {
  const panels = entriesOf(figure.panels).map((entry, i) => ({ entry, cells: figure.cells[i] }));
  figure.cluster_of_panel?.forEach((k, i) => (panels[i].entry.name += `, ${clusterName(figure.means.panels.clusters, k)}`));
  const scale = shading(figure.cells);
  const place = html("div");
  function show(query) {
    const found = panels.filter(({ entry }) => folded(`${entry.name} ${entry.about}`).includes(folded(query)));
    found.sort((a, b) => (b.entry.label === query) - (a.entry.label === query));
    place.replaceChildren(
      picture(
        figure.name,
        panelsDrawing(figure, found.slice(0, PANELS_SHOWN), scale),
        `A panel for each ${figure.panels.name}. ${sidesOf(figure)}. `,
        found.length > PANELS_SHOWN && `These are the first ${PANELS_SHOWN} of ${number(found.length)}.`,
        found.length === 0 && "None matches.",
      ),
    );
  }
  show("");
  const prompt = `Choose by ${figure.panels.name}`;
  const filter = html("input.filter", { type: "search", placeholder: prompt, "aria-label": prompt, input: (event) => show(event.target.value) });
  function choose(text) {
    show((filter.value = text));
    closeSearch();
    place.scrollIntoView();
  }
  panelChoosers.push({ plate: figure.panels.name, name: figure.name, labels: new Set(panels.map(({ entry }) => entry.label)), choose });
  const means =
    figure.means &&
    picture(
      `${figure.name} by ${figure.means.panels.name}`,
      panelsDrawing(figure, entriesOf(figure.means.panels).map((entry, i) => ({ entry, cells: figure.means.cells[i] })), scale),
      `The plain mean of the panels in each ${figure.means.panels.name}. A cell with no data counts at its prior mean.`,
    );
  return [heading(figure), means, panels.length > PANELS_SHOWN && filter, place];
}
