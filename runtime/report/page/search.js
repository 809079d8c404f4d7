// The search box: finds members by their labels and titles, and says where each belongs.

const RESULTS_SHOWN = 20;

// One spelling for all letter cases and accents.
const folded = (text) => plain(text).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

const searchBox = html("input", { type: "search", id: "search", input: showResults, focus: showResults });
const searchResults = html("div", { id: "results", "aria-live": "polite" });

function closeSearch() {
  searchResults.replaceChildren();
}

function searchFor(text) {
  searchBox.value = text;
  showResults();
}

// Whole labels first, then their beginnings, any part of them, and what --labels said.
function findMembers(query) {
  const ranks = [[], [], [], []];
  for (const plate of report.search) {
    plate.folded ??= plate.labels.map(folded);
    const isDescribed = plate.categories.length + plate.texts.length > 0;
    plate.said ??= plate.labels.map((_, i) => (isDescribed ? folded(saidOf(plate, i).map(([, value]) => value).join("\n")) : ""));
    plate.folded.forEach((text, i) => {
      const place = text.indexOf(query);
      if (place >= 0) ranks[text === query ? 0 : place === 0 ? 1 : 2].push([plate, i]);
      else if (plate.said[i].includes(query)) ranks[3].push([plate, i]);
    });
  }
  return ranks.flat();
}

const saidOf = (plate, i) =>
  [
    ...plate.categories.map(({ name, values, codes }) => [name, values[codes[i]]]),
    ...plate.texts.map(({ name, values }) => [name, values[i]]),
  ].filter(([, value]) => value);

function placesOf(source, i) {
  const [total, ...pairs] = source.places[i];
  const isAssigned = source.measure === "assigned";
  const context = source.within && entriesOf(source.within)[0];
  const places = [];
  for (let j = 0; j < pairs.length; j += 2) {
    const [k, share] = [pairs[j], pairs[j + 1] / 1000];
    if (j > 0 && share < 0.02) break;
    const id = cardId(source.clusters, k, context?.name);
    places.push(
      html(
        "li",
        { style: `--share:${isAssigned && !hasDraws() ? 0 : 100 * share}%` },
        html("span", jump(id, clusterName(source.clusters, k)), context && document.getElementById(id)?.querySelector(".stack").cloneNode(true), html("bdi.title", clusterWords(source.clusters, k))),
        html("span.figure", isAssigned ? `probability ${number(share, 2)}` : percent(share)),
      ),
    );
  }
  const how = context
    ? [" in ", html("bdi", context.name), context.about && html("small", context.about)]
    : total > 0 && `, ${counted(total, source.measure === "drawn" ? "draw" : "row")}`;
  return places.length > 0 && [html("dt", html("code", source.name), how), html("dd", html("ol.ranked", places))];
}

function showResults() {
  const query = folded(searchBox.value);
  if (!query) return closeSearch();
  const found = findMembers(query);
  const result = ([plate, i]) =>
    html(
      "article.result",
      html("h3", html("bdi", plate.labels[i]), html("span", plate.name)),
      html("p.said", saidOf(plate, i).map(([name, value]) => html("span", html("bdi", name), " ", html("b", html("bdi", value))))),
      html(
        "dl",
        plate.sources.map((source) => placesOf(source, i)),
        plate.estimates.map(({ name, estimate, values }) => [html("dt", html("code", name), `, ${estimate}`), html("dd", number(values[i], 4))]),
        panelChoosers
          .filter((each) => each.plate === plate.name && each.labels.has(plate.labels[i]))
          .map(({ name, choose }) => [html("dt", html("code", name)), html("dd", html("button", { click: () => choose(plate.labels[i]) }, "Show its panel"))]),
      ),
    );
  const cut = (plate) =>
    plate.labels.length < plate.count &&
    ` Only ${number(plate.labels.length)} of the ${number(plate.count)} of ${plate.name} are searched, the most used first.`;
  const count = found.length > RESULTS_SHOWN ? `The first ${RESULTS_SHOWN} of ${number(found.length)} found.` : `${found.length || "Nothing"} found.`;
  searchResults.replaceChildren(html("p.note", count, report.search.map(cut)), ...found.slice(0, RESULTS_SHOWN).map(result));
}

function drawSearch() {
  const prompt = `Find: ${report.search.map((plate) => plate.name).join(", ")}`;
  filled(searchBox, { placeholder: prompt, "aria-label": prompt }, []);
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeSearch());
  document.addEventListener("click", (event) => event.target.closest("#search, #results, .member") || closeSearch());
  return report.search.length > 0 && [searchBox, searchResults];
}
