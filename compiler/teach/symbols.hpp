// A letter for everything in a model, and a record of those that a handout has used.
#pragma once

#include <set>

#include "compiler/model/model.hpp"
#include "compiler/typeset/document.hpp"

namespace gtm::teach {

using typeset::Block;
using typeset::Math;
using typeset::Maths;
using typeset::Text;
using typeset::Texts;

class Symbols {
 public:
  /// In the order of the table of notation.
  enum class Sort : std::uint8_t { Size, Column, Latent, Parameter, Param, Count, Device };

  explicit Symbols(const Model& model);

  Math of(Sort sort, int id, int part = 0);
  /// The `rank`-th name for a variable of a type: k, then l, then k′.
  Math index(Type type, int rank);
  /// The number of members of a plate, or of rows of a table.
  Math size_of(Type type);
  /// The letter for the rows of a table, counted by class.
  Math histogram(const std::string& table);
  /// A letter that nothing has, from `wanted` if it can be.
  Math fresh(const std::string& wanted);
  /// Puts a convention in the table of notation.
  void note(const Math& symbol, const Text& meaning);

  /// Every symbol used so far.
  [[nodiscard]] Block table() const;

 private:
  struct Entry {
    Math symbol;
    std::string name;
    Text meaning;
    bool is_used = false;
  };
  using Key = std::tuple<Sort, int, int>;

  std::optional<Math> take(const std::string& wanted);
  std::optional<Math> as_written(const std::string& name);
  void name_as_written();
  void name_indices();
  void name_sizes();
  void name_latents();
  void name_columns();
  void name_the_rest();
  void name_counts();

  [[nodiscard]] Maths subscripts(const Exprs& indices) const;

  const Model& model_;
  std::set<std::string> taken_ = {"n", "p", "j", "N", "O", "Γ", "Δ"};
  std::map<Key, Entry> entries_;
  std::map<Type, Maths> indices_;
  std::map<Type, int> ranks_used_;
  std::map<std::string, Math> histograms_;
};

/// "topic" or "row of `tokens`".
Text noun_of(const Model& model, Type type);
/// A declaration's `##` comment on one line.
std::string doc_of(const Declared& declared);
std::string on_one_line(std::string text);

}  // namespace gtm::teach
