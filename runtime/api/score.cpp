// The likelihood of held-out rows, and the rank of held-out links.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/model/table_uses.hpp"
#include "compiler/plan/process_memory.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/predict/links.hpp"
#include "runtime/predict/predictive.hpp"

namespace gtm {
namespace {

/// Beyond this many pairs of nodes, ranks are estimated from a random sample of them.
constexpr std::int64_t max_pairs_ranked = 100'000;

/// Whether some observation is made for each member of a plate. One that also loops over rows is
/// scored with the rows, not with the members.
bool observes_members(const Model& model, Type type, const std::vector<std::int64_t>& added) {
  const auto is_row = [](const Expr& loop) { return loop.type().kind == Kind::Row; };
  const auto is_given = [&](const Expr& has) { return added[has.id()] > 0; };
  return std::ranges::any_of(model.draws, [&](const Draw& draw) {
    return draw.of == Draw::Of::Observation && loops_over(draw.scope, type) &&
           std::ranges::none_of(draw.scope.variables, is_row) &&
           std::ranges::all_of(observed_has(draw), is_given);
  });
}

/// For each added row of a table, whether it names a new member.
std::vector<bool> names_new_member(const Model& model, const Merged& merged, int table) {
  const Rows& rows = merged.data.tables[table];
  std::vector<bool> found(merged.added[table]);
  for (std::size_t column = 0; column < rows.columns.size(); ++column) {
    const auto first = merged.first_new.find(model.tables[table].columns[column].type);
    for (std::int64_t i = 0; first != merged.first_new.end() && i < std::ssize(found); ++i) {
      const std::int64_t row = rows.count - std::ssize(found) + i;
      if (rows.columns[column].codes[row] >= first->second) found[i] = true;
    }
  }
  return found;
}

/// For each column of a table's subject plate, its members in the added rows.
struct SubjectColumns {
  int plate = -1;
  std::vector<Codes> members;
};

SubjectColumns copy_subject_columns(const Model& model, const Merged& merged, int table) {
  const std::vector<Column>& columns = model.tables[table].columns;
  if (columns.empty()) return {};
  const Type type = columns[subject_column(model.tables[table])].type;
  SubjectColumns subject{data_plate(model, type), {}};
  for (std::size_t column = 0; column < columns.size() && subject.plate >= 0; ++column) {
    if (columns[column].type != type) continue;
    const Codes& codes = merged.data.tables[table].columns[column].codes;
    subject.members.emplace_back(codes.end() - merged.added[table], codes.end());
  }
  return subject;
}

void count_members(const SubjectColumns& subject, const Database& fitted,
                   std::span<const double> log_probabilities, Score& score) {
  if (subject.plate < 0) return;
  std::set<std::int32_t> members;
  for (const Codes& column : subject.members) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (!std::isnan(log_probabilities[row])) members.insert(column[row]);
    }
  }
  const std::int64_t fitted_count = fitted.extent({Kind::Member, subject.plate});
  score.plate = fitted.model().plates[subject.plate].name;
  score.fitted_members =
      std::ranges::count_if(members, [&](std::int32_t member) { return member < fitted_count; });
  score.new_members = std::ssize(members) - score.fitted_members;
}

/// Sets the log-likelihood of the first `score.rows` items and its errors. Items with no
/// probability are taken off `score.rows`.
void sum_log_likelihood(const ItemScores& items, Score& score) {
  struct CaseTotal {
    double log_likelihood = 0;
    double item_count = 0;
  };
  std::map<std::int64_t, CaseTotal> cases;
  for (std::int64_t i = 0, end = std::exchange(score.rows, 0); i < end; ++i) {
    if (std::isnan(items.log_probabilities[i])) continue;
    ++score.rows;
    score.log_likelihood += items.log_probabilities[i];
    CaseTotal& total = cases[items.case_indices[i]];
    total.log_likelihood += items.log_probabilities[i];
    ++total.item_count;
  }
  score.standard_error = std::sqrt(items.monte_carlo_variance);
  // The cluster-robust error of the mean over rows, scaled to their sum.
  const double mean = score.log_likelihood / static_cast<double>(score.rows);
  double squared_residuals = 0;
  for (const auto& [index, total] : cases) {
    squared_residuals += std::pow(total.log_likelihood - total.item_count * mean, 2);
  }
  const auto case_count = static_cast<double>(cases.size());
  score.sampling_error =
      case_count > 1 ? std::sqrt(squared_residuals * case_count / (case_count - 1)) : not_a_number;
}

/// The mean rank of the held-out links among all pairs, the likeliest being 1; ties share a rank.
std::optional<double> mean_rank(const std::vector<bool>& is_link, std::span<const double> held_out,
                                std::span<const double> others, const Score& score) {
  constexpr double tie = 1e-6;
  std::vector<double> sorted(others.begin(), others.end());
  // A pair that the model rules out, or does not observe, comes last.
  sorted.resize(score.pairs_ranked, -infinity);
  std::ranges::replace_if(sorted, [](double log) { return std::isnan(log); }, -infinity);
  std::ranges::sort(sorted);
  double total = 0;
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < std::ssize(held_out); ++i) {
    if (!is_link[i] || std::isnan(held_out[i])) continue;
    const auto above = sorted.end() - std::ranges::upper_bound(sorted, held_out[i] + tie);
    const auto not_below = sorted.end() - std::ranges::lower_bound(sorted, held_out[i] - tie);
    total += 0.5 + 0.5 * static_cast<double>(above + not_below) * static_cast<double>(score.pairs) /
                       static_cast<double>(sorted.size());
    ++count;
  }
  return count > 0 ? std::optional(total / static_cast<double>(count)) : std::nullopt;
}

}  // namespace

std::vector<Score> score(const std::filesystem::path& run, const std::vector<TableFile>& files,
                         const PredictOptions& options) {
  if (files.empty()) {
    fail_usage("there is nothing to score", "give held-out rows with --data, --text or --counts");
  }
  const ScopedMemoryLimit memory_limit(options.max_memory);
  const SavedRun saved(run);
  const Model& model = saved.model;
  const Dataset& fitted = saved.database->data();
  const Loaded loaded = saved.load_more(files, options.reading);
  Merged merged = merge(model, fitted, loaded.data, vocabularies(model));
  if (options.message) options.message(loaded.account + merged.notes);
  const std::vector<std::int64_t> added = merged.added;

  PosteriorStates states(*saved.database, saved.state, options.states, Random(options.seed));
  Random random = Random(options.seed).keyed(0);
  std::vector<SubjectColumns> subjects(model.tables.size());
  std::vector<Score> scores;
  std::vector<std::vector<bool>> is_link(model.tables.size());
  std::vector<std::vector<bool>> is_about_new(model.tables.size());
  for (const TableFile& file : files) {
    const int table = find_named(model.tables, file.table);
    if (table < 0 || !observes_rows(model, table)) continue;
    is_about_new[table] = names_new_member(model, merged, table);
    subjects[table] = copy_subject_columns(model, merged, table);
    Rows& rows = merged.data.tables[table];
    Score& each = scores.emplace_back(Score{file.table, added[table], merged.skipped[table]});
    const std::optional<LinkTable> links = as_links(model, table);
    if (links && each.rows > 0 && are_rows_exchangeable(model, table)) {
      for (std::int64_t row = rows.count - each.rows; row < rows.count; ++row) {
        is_link[table].push_back(link_in(*links, rows, row).has_value());
      }
      const std::vector<NodePair> ranked = pairs_to_rank(*links, fitted, max_pairs_ranked, random);
      each.pairs_ranked = std::ssize(ranked);
      append_links(*links, possible_pairs(model, *links, fitted, ranked), rows);
    }
  }
  const Predictive predictive =
      compute_predictive(states, std::move(merged), options.particles, random);
  if (options.message && !predictive.particles.meets_tolerance) {
    options.message(fmt::format(
        "warning: the pilot runs need more than the limit of {}, so the log-likelihood may be "
        "too low; --particles sets more\n",
        counted(predictive.particles.count, "particle")));
  }

  for (Score& each : scores) {
    if (each.rows == 0) continue;
    const int table = find_named(model.tables, each.table);
    const ItemScores& items = predictive.scores.at({Kind::Row, table});
    const std::span<const double> all = items.log_probabilities;
    const std::span<const double> held_out = all.first(each.rows);
    sum_log_likelihood(items, each);
    count_members(subjects[table], *saved.database, held_out, each);
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      each.skipped += std::isnan(held_out[i]) && !is_about_new[table][i] ? 1 : 0;
    }
    if (const std::optional<LinkTable> links = as_links(model, table);
        links && each.pairs_ranked > 0) {
      each.pairs = links->nodes(fitted, 0) * links->nodes(fitted, 1);
      each.mean_rank = mean_rank(is_link[table], held_out, all.subspan(held_out.size()), each);
    }
  }
  // Such rows were all scored with their new members.
  std::erase_if(scores, [&](const Score& each) {
    return each.rows + each.skipped == 0 && added[find_named(model.tables, each.table)] > 0;
  });
  for (const auto& [type, members] : predictive.scores) {
    if (type.kind == Kind::Row || !observes_members(model, type, added)) continue;
    Score& each =
        scores.emplace_back(Score{model.name_of(type), std::ssize(members.log_probabilities)});
    sum_log_likelihood(members, each);
    each.plate = each.table;
    each.new_members = each.rows;
  }
  for (Score& each : scores) each.particles = predictive.particles.count;
  if (scores.empty()) {
    fail_usage("the model observes nothing in the tables given, so there is nothing to score");
  }
  return scores;
}

}  // namespace gtm
