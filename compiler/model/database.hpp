// A model with its data, and the orders and indexes over them that evaluation needs.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <span>

#include "compiler/model/dataset.hpp"
#include "compiler/model/deferred.hpp"
#include "compiler/model/index.hpp"
#include "compiler/model/model.hpp"

namespace gtm {

/// Rows, members and instances are numbered in 32 bits.
constexpr std::int64_t max_extent = INT32_MAX;

/// The order of rows within the groups of a Grouping. Few models read all of its arrays.
struct Order {
  Deferred<std::int32_t> prev;
  Deferred<std::int32_t> next;
  /// Rows x < y of one group are pair number pair_base[x] + rank[y].
  Deferred<std::int32_t> rank;
  Deferred<std::int64_t> pair_base;
  std::int64_t pair_count = 0;
  std::int64_t largest_group = 0;
};

/// A column's distinct numbers in order, and which of them each row holds.
struct Levels {
  std::vector<double> values;
  Codes of_rows;
};

class Relation;

/// Safe to share between threads; what it returns lives as long as it does.
class Database {
 public:
  /// The model must outlive the database. Where data were added to a fit, `first_new` has the first
  /// new row or member of each type that grew. What `has` says of fitted members does not change.
  Database(const Model& model, Dataset data, std::map<Type, std::int64_t> first_new = {});

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const std::map<Type, std::int64_t>& first_new() const { return first_new_; }

  /// Sets a cell of a column that no order, key or index is built on.
  void fill(int table, int column, std::int64_t row, double value);

  /// The number of values of a finite type; not for open plates, whose size is part of the state.
  [[nodiscard]] std::int64_t extent(Type type) const;
  /// The number of instances of something with these indices.
  [[nodiscard]] std::int64_t instances(const Indexed& indexed) const;
  /// The values of `indices` in an instance.
  [[nodiscard]] std::vector<std::int64_t> locate(const Exprs& indices, std::int64_t instance) const;
  /// A member's text, or a number or bool as a model would write it.
  [[nodiscard]] std::string label(Type type, double value) const;

  [[nodiscard]] const Order& order(int grouping) const { return orders_[grouping]; }
  /// The row at each row-major position of a table's key, or -1.
  [[nodiscard]] const Codes& rows_by_key(int table) const;
  /// `key` must be data only, of a finite type, with one variable.
  [[nodiscard]] const Index& index(const Expr& key) const;
  /// A column's cells in the order of an index's entries, so that a loop reads them side by side.
  [[nodiscard]] const std::int32_t* in_order_of(const Index& index, const Codes& column) const;
  /// A column of whole numbers that fit, in half the memory and with no need to convert each.
  [[nodiscard]] const Codes& as_codes(const std::vector<double>& column) const;
  /// The lower and higher halves of each pair of a type.
  [[nodiscard]] const std::array<Codes, 2>& halves(Type pair) const;
  [[nodiscard]] const Levels& levels(Type level) const;
  /// What `given` holds each instance of a latent at, or -1. Conflicts are a UserError.
  [[nodiscard]] const Codes& given(int latent) const;
  /// What a Has node searches.
  [[nodiscard]] const Relation& relation(const Expr& has) const;
  /// Works out a formula of the data for all values of `variables`, once. Gives a Tabulated node.
  [[nodiscard]] Expr tabulate(const Expr& formula, const Exprs& variables) const;
  /// That node's values, or those of one of the model's origins, in row-major order.
  [[nodiscard]] std::span<const double> tabulated(const Expr& node) const;

 private:
  template <class Key, class Value, class Build>
  const Value& cached(std::map<Key, Value>& cache, const Key& key, Build build) const;

  const Model* model_;
  Dataset data_;
  std::map<Type, std::int64_t> first_new_;
  std::vector<Order> orders_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<int, Codes> rows_by_key_;
  mutable std::map<Expr, Index> indexes_;
  mutable std::map<std::pair<const Index*, const Codes*>, Codes> reordered_;
  mutable std::map<const std::vector<double>*, Codes> converted_;
  mutable std::map<Type, std::array<Codes, 2>> halves_;
  mutable std::map<Type, Levels> levels_;
  mutable std::map<int, Codes> givens_;
  mutable std::map<std::pair<int, int>, std::shared_ptr<const Relation>> relations_;
  mutable std::map<Exprs, int> table_numbers_;
  mutable std::vector<std::vector<double>> tabulated_;
};

/// The number of the unordered pair of members low <= high.
constexpr std::int64_t member_pair(std::int64_t low, std::int64_t high) {
  return high * (high + 1) / 2 + low;
}

}  // namespace gtm
