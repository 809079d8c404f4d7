// The groups in each context, such as a topic, and the members that move between them.

function groupsLegend(figure, contexts) {
  const used = [...new Set(figure.columns[0].flatMap((group) => group.colours.map(([colour]) => colour)))];
  const name = (colour) =>
    figure.legend
      ? `${figure.legend.name} ${figure.legend.values[colour]}`
      : `${clusterName(figure.clusters, colour)} of ${contexts[0].name}`;
  const entries = used
    .filter((colour) => PALETTE[colour])
    .sort((a, b) => a - b)
    .map((colour) => ({ text: name(colour), colour: colourOf(colour) }));
  return entries.length < used.length ? [...entries, { text: "other", colour: colourOf(-1) }] : entries;
}

function flowDrawing(figure, contexts) {
  const [bar, gap, last] = [14, 14, 215];
  const pitch = Math.max(200, Math.min(440, 900 / Math.max(contexts.length - 1, 1)));
  const width = pitch * (contexts.length - 1) + last;
  const words = contexts.map(({ about }, c) => report.clusters[figure.contexts.clusters]?.words[figure.contexts.shown[c]] ?? [about]);
  const top = 26 + 14 * largest(words.map((lines) => lines.length));
  const unit = 380 / sum(figure.columns[0].map((group) => group.count));

  // Where each colour of each group starts.
  const starts = figure.columns.map(() => new Map());
  let bottom = top;
  const blocks = figure.columns.map((groups, c) => {
    let y = top;
    const x = c * pitch;
    const marks = groups.map((group) => {
      const first = y;
      const pieces = group.colours.map(([colour, count]) => {
        starts[c].set(`${group.cluster} ${colour}`, y);
        y += count * unit;
        return box(x, y - count * unit, bar, Math.max(count * unit, 1), colourOf(colour));
      });
      const middle = (first + y) / 2;
      y += gap;
      const text = `${clusterName(figure.clusters, group.cluster)} (${number(group.count)})`;
      return [
        pieces,
        box(x + bar + 3, middle - 8, widthOf(text) + 8, 16, "#fff", { rx: 3, opacity: 0.85 }),
        label(x + bar + 7, middle + 4, text),
      ];
    });
    bottom = Math.max(bottom, y);
    const title = label(x, 13, fitted(contexts[c].name, last - 20, 13), { ...BOLD, "font-size": 13 });
    return [title, words[c].map((word, i) => label(x, 29 + 14 * i, fitted(word, (c + 1 < contexts.length ? pitch : last) - 8, 11), SMALL)), marks];
  });

  const bands = figure.flows.map((flows, c) => {
    const rank = (column, k) => figure.columns[column].findIndex((group) => group.cluster === k);
    const [leaving, arriving] = [new Map(starts[c]), new Map(starts[c + 1])];
    const take = (places, key, height) => places.set(key, places.get(key) + height).get(key) - height;
    const inOrder = [...flows].sort(([a], [b]) => rank(c, a[0]) - rank(c, b[0]) || rank(c + 1, a[1]) - rank(c + 1, b[1]));
    return inOrder.map(([[from, to, colour], count]) => {
      const height = count * unit;
      const [y0, y1] = [take(leaving, `${from} ${colour}`, height), take(arriving, `${to} ${colour}`, height)];
      const [x0, x1] = [c * pitch + bar, (c + 1) * pitch];
      const curve = (a, b, x) => `C${(x0 + x1) / 2} ${at(a)} ${(x0 + x1) / 2} ${at(b)} ${x} ${at(b)}`;
      const d = `M${x0} ${at(y0)}${curve(y0, y1, x1)}v${at(height)}${curve(y1 + height, y0 + height, x0)}z`;
      const story = `${number(count)} from ${clusterName(figure.clusters, from)} to ${clusterName(figure.clusters, to)}`;
      return shape("path", { d, fill: colourOf(colour), opacity: 0.34 }, tip(story));
    });
  });
  const key = legend(groupsLegend(figure, contexts), bottom, width);
  return drawing(width, key.bottom, `${figure.name} in each ${figure.contexts.name}`, bands, blocks, key.marks);
}

const groupBar = (group) => stackedBar(group.colours.map(([colour, amount]) => ({ colour, amount })));

function moversTable(figure, contexts) {
  if (figure.movers.length === 0) return html("p.lead", "None changes company.");
  function cell(mover, c) {
    const group = figure.columns[c].find((each) => each.cluster === mover.groups[c]);
    return html(
      mover.weights[c] < SURE ? "td.unsure" : "td",
      html("span.chip", html("bdi", report.clusters[figure.clusters].labels[group.cluster]), groupBar(group)),
    );
  }
  const row = (mover) =>
    html("tr", html("td", member(mover)), contexts.map((_, c) => cell(mover, c)), html("td.figure", percent(mover.change)));
  const head = contexts.map(({ name, about }) => html("th", html("bdi", name), html("small", about)));
  return [
    html(
      "p.lead",
      `The ${figure.movers.length} whose company changes most, with the number and colours of their group in each ${figure.contexts.name}. `,
      "Change is the share of a member's fellows that differ between two columns, averaged over all pairs of columns. ",
      `A place with a probability below ${SURE} is faint, and counts as no change.`,
    ),
    html("div.frame", html("table.movers", html("tr", html("th", figure.plate), head, html("th.figure", "Change")), unfolding(html("tbody"), figure.movers, 15, row))),
  ];
}

function drawGroups(figure) {
  const contexts = entriesOf(figure.contexts);
  const group = (each, context) =>
    html(
      "div.part",
      { id: cardId(figure.clusters, each.cluster, context) },
      html("h4", html("bdi", clusterName(figure.clusters, each.cluster)), html("span", number(each.count))),
      each.make_up.length > 0 ? makeUp(each.make_up[0]) : html("div.make-up", groupBar(each)),
      memberList(each.items, each.count, 200),
    );
  const column = ({ name, about }, c) =>
    html("article.card", html("h3", html("bdi", name)), about && html("p.about", about), figure.columns[c].map((each) => group(each, name)));
  return [
    heading(figure),
    picture(
      figure.name,
      flowDrawing(figure, contexts),
      `Each column splits the same members of ${figure.plate} into groups, and bands follow them from one column to the next. `,
      "A group's number means nothing outside its column.",
    ),
    html("div.cards", contexts.map(column)),
    html("p.note", `Names in italics have a probability below ${SURE}. `, probabilityMeaning()),
    contexts.length > 1 && [html("h3", "Who moves"), moversTable(figure, contexts)],
  ];
}
