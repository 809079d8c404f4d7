// The model, its settings and its data.

function plainTable(header, rows, shown = rows.length) {
  const cell = (tag) => (value) => html(tag, html("bdi", value));
  const body = unfolding(html("tbody"), rows, shown, (row) => html("tr", row.map(cell("td"))));
  return html("div.frame", html("table", html("tr", header.map(cell("th"))), body));
}

function listing(text) {
  const line = (each) => [html(/^\s*#/.test(each) ? "bdi.comment" : "bdi", { dir: "ltr" }, each), "\n"];
  return html("pre", text.replace(/^\n+/, "").trimEnd().split(/\r?\n/).map(line));
}

function drawModel() {
  const { model, params, tables, summary } = report.run;
  const diagram = document.getElementById("diagram").content.querySelector("svg");
  function param({ name, values, doc }) {
    const means = summary.sampled_params[name];
    const written = (means ?? values).map((value) => number(value, means ? 3 : 10));
    const shown = new Set(written).size === 1 ? [written[0]] : written;
    const text = shown.slice(0, 20).join(", ") + (shown.length > 20 ? ", …" : "");
    return [html("code", name), means ? `${text} (posterior mean)` : text, doc];
  }
  const table = ({ name, rows, files }) => [html("code", name), number(rows), files.join(", ")];
  const used = ([name, text]) => html("details", html("summary", html("bdi", name)), listing(text));
  return html(
    "div.beside",
    html(
      "div",
      picture("plate diagram", diagram, "Grey circles are observed, and each plate repeats what is in it."),
      params.length > 0 && plainTable(["Param", "Value", ""], params.map(param)),
      plainTable(["Table", "Rows", "From"], tables.map(table)),
    ),
    html("div", listing(model.text), Object.entries(model.uses).map(used)),
  );
}
