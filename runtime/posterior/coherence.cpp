#include "runtime/posterior/coherence.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/data/roles.hpp"
#include "runtime/posterior/corpus.hpp"
#include "runtime/posterior/top_values.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/sample/memory.hpp"

namespace gtm {
namespace {

/// For each of some words, the documents that hold it, as bits.
class Occurrences {
 public:
  Occurrences(const Database& database, const Corpus& corpus, const std::vector<Codes>& topics) {
    const std::vector<Column>& columns = database.model().tables[corpus.table].columns;
    const std::size_t width = database.extent(columns[corpus.document_column].type) / 64 + 1;
    // The words that no topic lists share the first set, which spares a branch for each row.
    sets_.emplace_back(width);
    set_of_.resize(database.extent(columns[corpus.word_column].type));
    for (const Codes& words : topics) {
      for (const std::int32_t word : words) {
        if (set_of_[word] > 0) continue;
        set_of_[word] = static_cast<std::int32_t>(sets_.size());
        sets_.emplace_back(width);
      }
    }
    const Rows& rows = database.data().tables[corpus.table];
    const Codes& words = rows.columns[corpus.word_column].codes;
    const Codes& documents = rows.columns[corpus.document_column].codes;
    for (std::int64_t row = 0; row < rows.count; ++row) {
      sets_[set_of_[words[row]]][documents[row] / 64] |= 1ULL << (documents[row] % 64);
    }
    Bits any(width);
    for (const Bits& set : sets_) std::ranges::transform(set, any, any.begin(), std::bit_or());
    documents_ = shared(any, any);
  }

  /// The mean over pairs; NaN if there are none.
  [[nodiscard]] double coherence(const Codes& words) const {
    double total = 0;
    double pairs = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j, ++pairs) {
        total += npmi(sets_[set_of_[words[i]]], sets_[set_of_[words[j]]]);
      }
    }
    return pairs > 0 ? total / pairs : not_a_number;
  }

 private:
  using Bits = std::vector<std::uint64_t>;

  static double shared(const Bits& a, const Bits& b) {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
    return static_cast<double>(count);
  }

  [[nodiscard]] double npmi(const Bits& a, const Bits& b) const {
    const double both = shared(a, b);
    if (both == 0) return -1;
    if (both == documents_) return 1;
    return std::log(both * documents_ / (shared(a, a) * shared(b, b))) /
           std::log(documents_ / both);
  }

  std::vector<Bits> sets_;
  Codes set_of_;
  double documents_ = 0;
};

/// An instance's members: numbers from 1, or labels.
Json key_of(const Database& database, const Parameter& parameter, const IndexColumns& index,
            std::int64_t instance) {
  const std::vector<std::int64_t> values = index.locate(instance);
  Json key = Json::array();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type type = parameter.indices[i].type();
    if (is_from_data(database.model(), type)) {
      key.push_back(database.label(type, static_cast<double>(values[i])));
    } else if (type.kind == Kind::MemberPair) {
      for (const std::int64_t member : members_of_pair(values[i])) key.push_back(member + 1);
    } else {
      key.push_back(values[i] + 1);
    }
  }
  return key;
}

}  // namespace

Json write_coherence(RunFolder& folder, const Sampled& sampled) {
  const Database& database = sampled.chain->database();
  const Model& model = database.model();
  Json written = Json::array();
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const std::optional<Corpus> corpus = corpus_of(model, id);
    if (!corpus || database.extent(model.parameters[id].values[0].type()) <= coherence_word_count)
      continue;
    const std::vector<Codes> topics = top_values(sampled, id, coherence_word_count);
    if (topics.empty()) continue;
    const Occurrences occurrences(database, *corpus, topics);
    const Parameter& parameter = model.parameters[id];
    const IndexColumns index(database, parameter.indices, {"npmi"}, open_sizes(*sampled.chain));
    const std::string name = "posterior/coherence/" + parameter.name + ".csv";
    OutputFile file = index.create(folder, name, {"npmi"});
    Json listed = Json::array();
    double total = 0;
    double scored = 0;
    for (std::int64_t topic = 0; topic < std::ssize(topics); ++topic) {
      const double npmi = occurrences.coherence(topics[topic]);
      listed.push_back({{"key", key_of(database, parameter, index, topic)}, {"npmi", npmi}});
      if (std::isnan(npmi)) continue;
      index.write(file, topic);
      file.write_number(npmi);
      file.write("\n");
      total += npmi;
      ++scored;
    }
    file.close();
    const Column& document = model.tables[corpus->table].columns[corpus->document_column];
    written.push_back({{"parameter", parameter.name},
                       {"document", model.name_of(document.type)},
                       {"top_words", coherence_word_count},
                       {"mean", total / scored},
                       {"file", name},
                       {"index", index.describe()},
                       {"topics", listed}});
  }
  return written;
}

}  // namespace gtm
