// How far the run can be trusted: its verdict, its diagnostics, and what its probabilities mean.

const hasDraws = () => Boolean(report.run.posterior.draws);

const probabilityMeaning = () =>
  hasDraws()
    ? "A member's probability is the share of the kept draws that place it there."
    : report.run.has_modes
      ? "A member's probability is its marginal: the share of the sampling phase that places it there."
      : "A member's probability is given all else in the last state, so it overstates certainty; kept draws would give marginals.";

const intervalMeaning = () => `${percent(report.run.posterior.intervals[0].level)} intervals over the kept draws`;

function drawVerdict() {
  const { verdict, sentences } = report.run.posterior.convergence;
  // An option is kept on one line.
  const parts = sentences.join(" ").split(/(--[a-z-]+(?: \d+)?)/).map((part, i) => (i % 2 ? html("code.option", part) : part));
  return html(["agree", "exact"].includes(verdict) ? "p.verdict" : "p.verdict.doubtful", parts);
}

const ROWS_SHOWN = 8;

function drawDiagnostics() {
  const { quantities, comparisons } = report.run.posterior.convergence;
  const statuses = { ok: "", high: "high", constant: "never changes", stuck: "stuck", too_few: "too few points" };
  const whole = (value) => (value === null ? "–" : number(Math.round(value)));
  // Of many, those that need a look come first.
  const inOrder = quantities.length > ROWS_SHOWN ? [...quantities].sort((a, b) => (b.rhat ?? 0) - (a.rhat ?? 0)) : quantities;
  const quantity = (each) => [each.name, each.rhat?.toFixed(3) ?? "–", whole(each.ess_bulk), whole(each.ess_tail), statuses[each.status]];
  const share = (value) => (value === null ? "–" : percent(value));
  const comparison = (each) => [html("code", each.latent), each.chain, share(each.within), share(each.between), each.differs ? "differs" : ""];
  return html(
    "div.tables",
    quantities.length > 0 &&
      html(
        "div",
        plainTable(["Quantity", "R-hat", "Bulk ESS", "Tail ESS", ""], inOrder.map(quantity), ROWS_SHOWN),
        html("p.note", "Rank-normalised split R-hat, and effective sample sizes."),
      ),
    comparisons.length > 0 &&
      html(
        "div",
        plainTable(["Latent", "Chain", "Within", "Between", ""], comparisons.map(comparison)),
        html("p.note", "The share of variables that differ within a chain, and between it and the best."),
      ),
  );
}
