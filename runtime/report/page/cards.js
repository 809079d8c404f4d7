// A card for each cluster, with its top labels and its members.

const TOP_SHOWN = 10;
// Below this probability, a member is written faintly.
const SURE = 0.9;

function rankedList(items, preview, write) {
  const most = largest(items.map((item) => item.interval?.[1] ?? item.weight));
  const across = (value) => `${at((100 * Math.max(value, 0)) / most)}%`;
  const draw = ({ interval, ...item }) =>
    html(
      "li",
      { style: `--share:${across(item.weight)}`, title: interval?.map((end) => write(end)).join(" to ") },
      html("span", member(item)),
      html("span.figure", write(item.weight)),
      interval && html("i.interval", { style: `left:${across(interval[0])};width:${across(interval[1] - interval[0])}` }),
    );
  return unfolding(html("ol.ranked"), items, preview, draw, 50);
}

const coherenceOf = (part) => report.run.posterior.coherence.find((each) => each.parameter === part.name);

function coherenceNote(part, label) {
  const npmi = coherenceOf(part)?.topics.find(({ key }) => String(key) === label)?.npmi;
  return typeof npmi === "number" && html("span", `coherence ${withMinus(npmi.toFixed(2))}`);
}

function coherenceMeaning(part) {
  const found = coherenceOf(part);
  return found && ` Coherence is the mean NPMI of the top ${found.top_words} over each ${found.document}, from −1 to 1.`;
}

function cardPart(part, list, cluster, preview) {
  if (list.count === 0) return html("p.note", `No ${part.plate}.`);
  const isDrawn = part.measure === "drawn";
  const isShared = isDrawn || part.measure === "counted";
  return html(
    "div.part",
    html("h4", part.plate, isDrawn ? coherenceNote(part, cluster) : html("span", number(list.count))),
    list.make_up.map((each) => makeUp(each, isShared)),
    part.measure === "assigned"
      ? memberList(list.items, list.count, 280)
      : [rankedList(list.items, preview, part.measure === "counted" ? number : percent), !isDrawn && leftOut(list.count - list.items.length)],
  );
}

const PART_MEANINGS = {
  drawn: "The likeliest, by their posterior means.",
  mixed: "Those with their largest share here, and that share.",
  counted: "The number of rows that have this value in the last state.",
  assigned: `Those with this value; in italics if its probability is below ${SURE}.`,
};

// The top labels of every cluster, as one drawing for a paper.
function topLabelsDrawing(figure, part) {
  const longest = largest(part.lists.flatMap(({ items }) => items.slice(0, TOP_SHOWN).map((item) => widthOf(item.label))));
  const [width, height] = [Math.min(Math.max(longest + 70, 150), 340), 34 + 17 * TOP_SHOWN];
  const across = Math.min(figure.shown.length, Math.floor(1000 / width));
  const panels = figure.shown.map((k, i) => {
    const items = part.lists[i].items.slice(0, TOP_SHOWN);
    const most = largest(items.map((item) => item.weight));
    return [
      label(4, 14, fitted(clusterName(figure.clusters, k), width - 30), BOLD),
      items.map((item, row) => [
        box(0, 21 + 17 * row, ((width - 16) * item.weight) / most, 15, TINT),
        label(4, 33 + 17 * row, fitted(item.label, width - 62)),
        label(width - 20, 33 + 17 * row, percent(item.weight), { ...LEFT_OF, ...SMALL }),
      ]),
    ];
  });
  return drawing(across * width, Math.ceil(panels.length / across) * height, `Top of ${part.name}`, tiled(panels, across, width, height));
}

// Phrases and titles need more room than words.
function cardWidth({ parts, shown }) {
  const isLong = (item) => item.title || item.label.length > 26;
  const isRoomy = parts.some(({ lists }) => lists.filter(({ items }) => items.slice(0, TOP_SHOWN).some(isLong)).length > lists.length / 2);
  return !isRoomy ? 15.5 : shown.length === 4 ? 26 : 21;
}

function drawCards(figure) {
  const { sizes, labels, words } = report.clusters[figure.clusters];
  const total = sum(sizes);
  const card = (k, i) =>
    html(
      "article.card",
      { id: cardId(figure.clusters, k) },
      html("h3", html("bdi", clusterName(figure.clusters, k)), html("span", percent(sizes[k] / total))),
      clusterWords(figure.clusters, k) && html("p.about", html("bdi", clusterWords(figure.clusters, k))),
      figure.parts.map((part, order) => cardPart(part, part.lists[i], labels[k], order === 0 ? TOP_SHOWN : 5)),
    );
  const meaning = (part) =>
    html(
      "p.lead",
      html("b", part.plate),
      ", from ",
      html("code", part.name),
      part.doc ? [": ", html("bdi", part.doc), " "] : ". ",
      PART_MEANINGS[part.measure],
      part.measure === "assigned" && ` ${probabilityMeaning()}`,
      part.lists.some((list) => list.items[0]?.interval) && ` Lines are ${intervalMeaning()}.`,
      coherenceMeaning(part),
      " ",
      part.measure === "drawn" && saveButton(part.name, () => topLabelsDrawing(figure, part)),
    );
  const empty = figure.shown.filter((k) => sizes[k] === 0);
  return [
    figure.parts.map(meaning),
    html("div.cards", { style: `--card:${cardWidth(figure)}rem` }, figure.shown.map((k, i) => sizes[k] > 0 && card(k, i))),
    html("p.note", `Beside each name is its share of all the variables that take a value of ${figure.name}.`, words.flat().length > 0 && " Under it are its top labels, less those that are about as common everywhere."),
    empty.length > 0 && html("p.note", `Empty: ${empty.map((k) => clusterName(figure.clusters, k)).join(", ")}.`),
  ];
}

function drawLists(figure) {
  const card = ({ title, items }) =>
    html("article.card", title && html("h3", html("bdi", title)), rankedList(items, TOP_SHOWN, (weight) => number(weight, 2)));
  return [heading(figure), html("div.cards", figure.lists.map(card))];
}
