#include "runtime/api/topics.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/model/evaluate.hpp"
#include "runtime/api/result_tables.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/posterior/corpus.hpp"

namespace gtm {
namespace {

int choose_topics(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    if (corpus_of(model, id)) names.push_back(model.parameters[id].name);
  }
  if (names.empty()) {
    fail_usage(
        "this model has no topics",
        "topics are a parameter for each cluster that draws the words of a table of documents");
  }
  if (name.empty() && names.size() == 1) return find_named(model.parameters, names[0]);
  if (std::ranges::count(names, name) > 0) return find_named(model.parameters, name);
  fail_usage(name.empty() ? "say which parameter's topics are wanted"
                          : fmt::format("`{}` is not a set of topics", name),
             suggest(name, names, "the sets of topics are"));
}

/// The first estimate of each cell.
std::vector<double> means_of(const std::filesystem::path& run, const Parameter& parameter) {
  ResultTable table = read_result_table(run, "estimates", parameter.name);
  return std::move(std::ranges::find(table, false, &ResultColumn::has_labels)->numbers);
}

void normalise_rows(std::vector<double>& matrix, std::size_t width) {
  for (std::size_t first = 0; first < matrix.size(); first += width) {
    const std::span<double> row = std::span(matrix).subspan(first, width);
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& cell : row) cell /= total;
  }
}

/// The one parameter for each document that ranges over the topics, or null.
const Parameter* mixture_of(const Model& model, Type document, const Parameter& topics) {
  const auto mixes = [&](const Parameter& other) {
    return !other.estimates.empty() && other.indices.size() == 1 &&
           other.indices[0].type() == document && other.open_plate < 0 &&
           std::ranges::equal(other.values, topics.indices, {}, &Expr::type, &Expr::type);
  };
  if (std::ranges::count_if(model.parameters, mixes) != 1) return nullptr;
  return &*std::ranges::find_if(model.parameters, mixes);
}

}  // namespace

Topics read_topics(const std::filesystem::path& run, const std::string& parameter) {
  const SavedRun saved(run);
  const Model& model = saved.model;
  const int id = choose_topics(model, parameter);
  const Corpus corpus = corpus_of(model, id).value();  // NOLINT(bugprone-unchecked-optional-access)
  const std::vector<Column>& columns = model.tables[corpus.table].columns;
  const Type document = columns[corpus.document_column].type;
  Topics topics{saved.database->data().labels[columns[corpus.word_column].type.of],
                means_of(run, model.parameters[id])};
  const std::size_t width = topics.words_of_topics.size() / topics.words.size();

  std::vector<double> lengths(saved.database->extent(document));
  std::vector<double> shares(lengths.size() * width);
  topics.word_counts.resize(topics.words.size());
  const Rows& rows = saved.database->data().tables[corpus.table];
  Evaluator evaluate(*saved.database, &saved.state);
  for (const Draw& draw : model.draws) {
    if (draw.parameter != id) continue;
    evaluate.for_each(draw.scope, [&] {
      const auto row = static_cast<std::size_t>(evaluate(draw.values[0][0]));
      const std::int32_t in = rows.columns[corpus.document_column].codes[row];
      ++lengths[in];
      ++shares.at(in * width + evaluate.position(draw.keys));
      ++topics.word_counts[rows.columns[corpus.word_column].codes[row]];
    });
  }
  if (const Parameter* mixture = mixture_of(model, document, model.parameters[id])) {
    shares = means_of(run, *mixture);
  }
  if (width * topics.words.size() != topics.words_of_topics.size() ||
      shares.size() != lengths.size() * width) {
    fail_in_file(run.string(), 0, "the estimates are not as `gtm fit` wrote them");
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] == 0) continue;
    topics.document_lengths.push_back(lengths[i]);
    std::copy_n(shares.data() + i * width, width, std::back_inserter(topics.topics_of_documents));
  }
  normalise_rows(topics.words_of_topics, topics.words.size());
  normalise_rows(topics.topics_of_documents, width);
  return topics;
}

}  // namespace gtm
