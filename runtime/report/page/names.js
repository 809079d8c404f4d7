// How clusters and members are written.

const clusterName = (of, k) => report.clusters[of].names[k];
const clusterWords = (of, k) => report.clusters[of].words[k].join(report.clusters[of].words[k].some((word) => /[ ,]/.test(word)) ? "; " : ", ");
const cardId = (of, k, context = "") => `cluster-${of}-${k}${context && "-" + encodeURIComponent(context)}`;

// The entries along a side of a figure: a short label, a name in full, and what they are about.
function entriesOf(axis) {
  // Answers stand beside their question, which is written once.
  if (axis.items?.[0]?.group !== undefined) {
    const lead = (group, i) => (group === axis.items[i - 1]?.group ? "" : group);
    return axis.items.map(({ group, label }, i) => ({ label, name: `${group}, ${label}`, lead: lead(group, i), about: label }));
  }
  if (axis.items) {
    return axis.items.map((item) => ({ label: item.label, name: item.label, about: item.title ?? item.tag ?? "" }));
  }
  return axis.shown.map((k) => ({
    label: report.clusters[axis.clusters].labels[k],
    name: clusterName(axis.clusters, k),
    about: clusterWords(axis.clusters, k),
  }));
}

// A link within the page that also works in a notebook's frame, which has no address of its own.
function jump(id, ...children) {
  function click(event) {
    event.preventDefault();
    closeSearch();
    document.getElementById(id)?.scrollIntoView();
  }
  return html("a", { href: `#${id}`, click }, children);
}

const swatch = (colour) => html("i.swatch", { style: `background:${colourOf(colour)}` });

function member(item) {
  return [
    html("bdi.member", { click: () => searchFor(item.label) }, item.label),
    item.tag && html("span.tag", { title: item.tag }, swatch(item.colour), !item.title && html("bdi", item.tag)),
    item.title && html("bdi.title", { title: item.title }, item.title),
  ];
}

// Members that a variable assigns. Names run on for about `letters`; titles take a line each.
function memberList(items, count, letters) {
  const typical = 3 + sum(items.map((item) => item.label.length + (item.tag ? item.tag.length + 2 : 0))) / (items.length || 1);
  const hasTitles = items.some((item) => item.title);
  const draw = (item) =>
    html(
      item.weight < SURE ? "li.unsure" : "li",
      { title: `probability ${number(item.weight, 2)}` },
      member(item),
    );
  // A title that recurs waits until the others have been seen.
  const seen = new Set();
  const repeats = items.map(({ title }) => seen.has(title) || !seen.add(title));
  const inOrder = hasTitles ? [false, true].flatMap((late) => items.filter((_, i) => repeats[i] === late)) : items;
  const list = unfolding(html(hasTitles ? "ul.titled" : "ul.running"), inOrder, hasTitles ? 5 : Math.ceil(letters / typical), draw);
  return [list, leftOut(count - items.length)];
}

const leftOut = (count) => count > 0 && html("p.note", `${number(count)} others are not listed; search for them.`);

function stackedBar(parts) {
  const piece = (part) => html("i", { style: `flex:${part.amount};background:${colourOf(part.colour)}` });
  const others = { colour: -1, amount: sum(parts.filter((part) => !PALETTE[part.colour]).map((part) => part.amount)) };
  return html("span.stack", parts.filter((part) => PALETTE[part.colour]).map(piece), others.amount > 0 && piece(others));
}

// A cluster's division by a label such as party.
function makeUp({ name, parts }, asShares) {
  const total = sum(parts.map((part) => part.amount));
  const key = (part) =>
    html("span", swatch(part.colour), html("bdi", part.tag), ": ", asShares ? percent(part.amount / total) : number(part.amount));
  const main = [...parts].sort((a, b) => b.amount - a.amount).slice(0, 3);
  return html("div.make-up", stackedBar(parts), html("p", html("bdi", name), main.map(key), parts.length > 3 && "…"));
}
