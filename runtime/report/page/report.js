// The page: a header, a bar with the sections and the search box, and each section's figures.

function heading({ name, prior, doc }) {
  const statement = html("code", name, prior && ` ~ ${prior}`);
  return html("h3.heading", doc && html("bdi", doc.replace(/\.$/, "")), statement);
}

function drawHeader() {
  const { model, plates, tables, filters, options, seed, summary } = report.run;
  const fact = (value, name) => html("li", html("b", number(value)), name);
  const chains = summary.mean_log_joints.length;
  return html(
    "header",
    html("p.kicker", "A fit of the model ", html("bdi", model.name)),
    html("h1", html("bdi", report.name)),
    model.doc && html("p.summary", html("bdi", model.doc)),
    html("ul.facts", plates.map(({ size, name }) => fact(size, name)), tables.map(({ rows, name }) => fact(rows, `rows of ${name}`))),
    html(
      "p.lead",
      filters.length > 0 && ["The data are those with ", filters.map((each, i) => [i > 0 && " and ", html("code", html("bdi", each))]), ". "],
      `${counted(chains, "chain")} of ${number(options.warmup)} warm-up and ${number(options.sweeps)} sampling sweeps, from seed ${seed}. `,
      chains > 1 && `Results are from chain ${summary.best_chain}, which has the highest mean log joint. `,
      report.run.has_modes
        ? "Estimates are posterior means. Members have their most probable values, and rows those of the last state."
        : "Estimates are posterior means; members and sizes are from the last state.",
    ),
    drawVerdict(),
  );
}

function showReport() {
  const painters = {
    cards: drawCards,
    groups: drawGroups,
    histogram: drawHistogram,
    lists: drawLists,
    matrix: drawMatrix,
    model: drawModel,
    network: drawNetwork,
    panels: drawPanels,
    scatter: drawScatter,
    sequences: drawSequences,
    table: drawTable,
    together: drawTogether,
    traces: (figure) => [drawDiagnostics(), drawTraces(figure)],
  };
  const sections = [...report.sections, { title: "Model", figures: [{ kind: "model", notes: [] }] }];
  const block = (figure) =>
    html(`div.block.${figure.kind}-block`, painters[figure.kind](figure), figure.notes.map((note) => html("p.note", note)));
  document.title = plain(`${report.name}: gtm report`);
  document.body.append(
    drawHeader(),
    html("nav", html("div.links", sections.map(({ title }, i) => jump(`section-${i}`, title))), drawSearch()),
    html("main", sections.map(({ title, figures }, i) => html("section", { id: `section-${i}` }, html("h2", title), figures.map(block)))),
    html("footer.note", `Fitted by gtm ${report.run.versions.gtm}. The run's CSV files have every value in full.`),
  );
}
