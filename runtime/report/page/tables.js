// A few numbers for each row, with a bar for each number.

function drawTable(figure) {
  const rows = figure.rows ? entriesOf(figure.rows) : [{ name: figure.name, about: "" }];
  const names = rowNames(rows);
  const hasIntervals = figure.series.some((series) => series.lower);
  const [height, figures, bars] = [20, 62, rows.length > 1 ? 170 : 0];
  const pitch = figures + bars + (hasIntervals ? 140 : 20);
  const column = (series, i) => {
    const left = names.width + i * pitch;
    const ends = [0, ...series.values, ...(series.lower ?? []), ...(series.upper ?? [])];
    const [low, high] = [smallest(ends), largest(ends)];
    const x = (value) => left + pitch - bars - 12 + ((value - low) / (high - low || 1)) * bars;
    const bar = (value, row) => {
      const top = 22 + row * height;
      const [lower, upper] = [series.lower?.[row] ?? null, series.upper?.[row] ?? null];
      const hasInterval = lower !== null && upper !== null;
      return [
        label(left + figures, top + 14, number(value, 4), LEFT_OF),
        hasInterval && label(left + figures + 10, top + 14, `${number(lower)} to ${number(upper)}`, SMALL),
        bars > 0 && box(Math.min(x(0), x(value)), top + 4, Math.abs(x(value) - x(0)), height - 8, "#8dbbdc"),
        bars > 0 && hasInterval && rule(x(lower), top + 10, x(upper), top + 10, INK),
      ];
    };
    return [label(left + figures, 14, series.name, { ...LEFT_OF, ...SMALL }), series.values.map(bar)];
  };
  const width = names.width + figure.series.length * pitch;
  const svg = drawing(
    width,
    26 + rows.length * height,
    `Table of ${figure.name}`,
    figure.rows?.items && label(0, 14, figure.rows.name, SMALL),
    rule(0, 20.5, width, 20.5),
    rows.map((row, i) => names.draw(row, 36 + i * height)),
    figure.series.map(column),
  );
  return [heading(figure), picture(figure.name, svg, hasIntervals && `With ${intervalMeaning()}.`)];
}
