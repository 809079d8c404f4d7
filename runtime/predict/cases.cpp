#include "runtime/predict/cases.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <ranges>

#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"

namespace gtm {
namespace {

using Key = std::pair<Type, std::int64_t>;
using Keys = boost::container::small_vector<Key, 4>;

/// The rows and members that name an instance, with pairs taken apart.
Keys keys_of(const Database& database, const Exprs& indices, std::int64_t instance) {
  Keys keys;
  for (const Expr& index : std::views::reverse(indices)) {
    const std::int64_t extent = database.extent(index.type());
    const std::int64_t value = instance % extent;
    instance /= extent;
    if (!index.is(Op::Pair)) {
      keys.emplace_back(index.type(), value);
      continue;
    }
    for (const Codes& half : database.halves(index.type())) {
      keys.emplace_back(index[0].type(), half[value]);
    }
  }
  return keys;
}

bool is_new(const Key& key, const std::map<Type, std::int64_t>& first_new) {
  const auto first = first_new.find(key.first);
  return first != first_new.end() && key.second >= first->second;
}

class CaseFinder {
 public:
  CaseFinder(const Database& database, const std::map<Type, std::int64_t>& first_new)
      : database_(database), first_new_(first_new) {
    std::vector<Key> grown(first_new.begin(), first_new.end());
    std::ranges::stable_sort(grown, {}, [&](const Key& key) { return turn_of(key.first); });
    for (const auto& [type, first] : grown) {
      first_item_[type] = std::ssize(items_) - first;
      for (std::int64_t number = first; number < database.extent(type); ++number) {
        items_.push_back({type, number, {}, {}});
      }
    }
    sets_ = boost::disjoint_sets_with_storage<>(items_.size());
  }

  void add_variables(int block) {
    const Latent& latent = database_.model().latents[database_.model().blocks[block][0]];
    for (std::int64_t unit = first_new_instance(database_, latent.indices, first_new_),
                      count = database_.instances(latent);
         unit < count; ++unit) {
      const auto owner = newest_index(database_, latent.indices, unit, first_new_);
      if (!owner) continue;
      items_[item_of(*owner)].variables.push_back({block, unit});
      for (const Key& key : keys_of(database_, latent.indices, unit)) join(*owner, key);
    }
  }

  std::vector<NewCase> finish() && {
    for (Item& item : items_) {
      if (item.type.kind == Kind::Row) join_row(item);
    }
    std::vector<NewCase> cases;
    std::vector<std::int64_t> case_of(items_.size(), -1);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      std::int64_t& number = case_of[sets_.find_set(i)];
      if (number < 0) {
        number = std::ssize(cases);
        cases.emplace_back();
      }
      cases[number].push_back(std::move(items_[i]));
    }
    return cases;
  }

 private:
  /// Members come first, then the rows that only describe them, then rows in the story's order.
  [[nodiscard]] std::ptrdiff_t turn_of(Type type) const {
    const Model& model = database_.model();
    if (type.kind != Kind::Row) return -2;
    if (!draws_for_rows(model, type.of)) return -1;
    return std::ranges::find_if(model.draws,
                                [&](const Draw& draw) { return loops_over(draw.scope, type); }) -
           model.draws.begin();
  }

  [[nodiscard]] std::size_t item_of(const Key& key) const {
    return first_item_.at(key.first) + key.second;
  }

  bool join(const Key& key, const Key& other) {
    if (is_new(other, first_new_)) sets_.union_set(item_of(key), item_of(other));
    return is_new(other, first_new_);
  }

  void join_row(Item& row) {
    const Model& model = database_.model();
    const Key key{row.type, row.number};
    const std::vector<Column>& columns = model.tables[row.type.of].columns;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].type.kind != Kind::Member) continue;
      const Key member{columns[i].type,
                       database_.data().tables[row.type.of].columns[i].codes[row.number]};
      if (!join(key, member)) continue;
      for (const Variable& variable : items_[item_of(member)].variables) {
        if (std::ranges::count(row.shared, variable) == 0) row.shared.push_back(variable);
      }
    }
    for (const Expr& step : steps_back_) {
      if (step.type() == row.type) {
        join(key, {row.type, database_.order(step.id()).prev[row.number]});
      }
    }
  }

  static Exprs steps_back(const Model& model) {
    Exprs read;
    for (const Draw& draw : model.draws) read = concat(concat(read, draw.keys), {draw.scope.guard});
    return collect(make(Op::Add, read), [](const Expr& e) { return e.is(Op::Prev); });
  }

  const Database& database_;
  const std::map<Type, std::int64_t>& first_new_;
  Exprs steps_back_ = steps_back(database_.model());
  std::vector<Item> items_;
  std::map<Type, std::int64_t> first_item_;
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace

bool are_rows_exchangeable(const Model& model, int table) {
  const Type row_type{Kind::Row, table};
  const auto depends_on_order = [&](const Expr& e) {
    if (e.is(Op::Prev) || e.is(Op::Next) || e.is(Op::First) || e.is(Op::Last)) {
      return e[0].type() == row_type;
    }
    return e.is(Op::Latent) && std::ranges::any_of(e.operands(), [&](const Expr& index) {
             return (index.is(Op::Lookup) && index.id() == table) ||
                    (index.type().kind == Kind::RowPair && index[0].type() == row_type);
           });
  };
  return std::ranges::none_of(model.draws, [&](const Draw& draw) {
    return mentions(make(Op::Add, concat(choosers_of(draw), draw.values)), depends_on_order);
  });
}

std::int64_t first_new_instance(const Database& database, const Exprs& indices,
                                const std::map<Type, std::int64_t>& first_new) {
  std::int64_t stride = 1;
  std::int64_t first = INT64_MAX;
  for (const Expr& index : std::views::reverse(indices)) {
    const auto grown = first_new.find(index.is(Op::Pair) ? index[0].type() : index.type());
    if (grown != first_new.end()) {
      first = std::min(first, index.is(Op::Pair) ? 0 : grown->second * stride);
    }
    stride *= database.extent(index.type());
  }
  return std::min(first, stride);
}

std::optional<Key> newest_index(const Database& database, const Exprs& indices,
                                std::int64_t instance,
                                const std::map<Type, std::int64_t>& first_new) {
  std::optional<Key> newest;
  for (const Key& key : keys_of(database, indices, instance)) {
    if (is_new(key, first_new) && key > newest) newest = key;
  }
  return newest;
}

std::vector<NewCase> find_cases(const SwitchedModel& switched, const Database& database,
                                const std::map<Type, std::int64_t>& first_new) {
  CaseFinder finder(database, first_new);
  for (int block = 0; block < switched.own_blocks; ++block) finder.add_variables(block);
  return std::move(finder).finish();
}

}  // namespace gtm
