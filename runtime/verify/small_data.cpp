#include "runtime/verify/small_data.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/model/validate.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/simulate/design.hpp"

namespace gtm {
namespace {

/// The requirements are arbitrary conditions, so data are drawn until they hold.
constexpr int attempts = 3000;
/// The early attempts must also give every statement something to draw.
constexpr int demanding_attempts = 100;

bool is_looked_up(const Model& model, int table) {
  return std::ranges::any_of(model.requirements, [&](const Requirement& requirement) {
    return mentions(requirement.condition,
                    [&](const Expr& e) { return e.is(Op::Lookup) && e.id() == table; });
  });
}

std::unique_ptr<Database> if_valid(const Model& model, Dataset data) {
  try {
    auto database = std::make_unique<Database>(model, std::move(data));
    validate(*database);
    return database;
  } catch (const UserError&) {
    return nullptr;
  }
}

bool exercises_every_draw(const Database& database) {
  Evaluator evaluate(database);
  return std::ranges::all_of(database.model().draws, [&](const Draw& draw) {
    return evaluate(sum(data_part(draw.scope), 1)) > 0;
  });
}

/// The numbers at which a requirement or a condition may change its answer.
std::vector<double> landmarks(const Model& model) {
  Exprs conditions;
  for (const Requirement& each : model.requirements) conditions.push_back(each.condition);
  for (const Draw& draw : model.draws) conditions.push_back(draw.scope.guard);
  std::vector<double> found = {0, 1, 4};
  for (const Expr& e : collect(conjunction(conditions),
                               [](const Expr& e) { return e.is(Op::Number) || e.is(Op::Param); })) {
    const double value = e.is(Op::Number) ? e.number() : model.params[e.id()].values[0];
    if (std::isfinite(value)) found.push_back(value);
  }
  return found;
}

class Inventor {
 public:
  Inventor(const Model& model, Random& random)
      : model_(model), landmarks_(landmarks(model)), random_(random) {}

  Dataset dataset(int members, int rows) {
    data_ = {};
    for (const Plate& plate : model_.plates) {
      std::vector<std::string>& labels = data_.labels.emplace_back();
      if (plate.members != Plate::Members::FromData) continue;
      std::string stem = plate.name;
      stem[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(stem[0])));
      const std::int64_t size = members - (members > 2 ? random_.below(2) : 0);
      for (int i = 1; i <= size; ++i) labels.push_back(stem + std::to_string(i));
    }
    for (int id = 0; id < std::ssize(model_.tables); ++id) data_.tables.push_back(table(id, rows));
    return data_;
  }

 private:
  [[nodiscard]] std::int64_t extent(Type type) const { return members_of(model_, data_, type); }

  /// Distinct keys, each as one number. None if the key holds a number, which is left to chance.
  std::vector<std::int64_t> keys(int id, int rows) {
    const Table& declared = model_.tables[id];
    std::int64_t count = declared.key.empty() ? 0 : 1;
    for (const int column : declared.key) {
      const Type type = declared.columns[column].type;
      count = std::min(max_extent, count * (type.is_finite() ? extent(type) : 0));
    }
    // Were every variable given, the chain would have nothing to sample.
    const std::int64_t most = gives_values(model_, id) && count > 1 ? count / 2 : count;
    const std::int64_t wanted =
        is_looked_up(model_, id) ? count : std::min<std::int64_t>(most, rows);
    std::vector<std::int64_t> chosen = distinct_numbers(wanted, count, random_);
    for (auto left = std::ssize(chosen); left > 1; --left) {
      std::swap(chosen[left - 1], chosen[random_.below(left)]);
    }
    return chosen;
  }

  std::vector<double> numbers(Type type, std::int64_t count) {
    const double width = random_.below(3) == 0 ? 1 : 4;
    const double below = static_cast<double>(random_.below(3)) * width / 2;
    const double low = landmarks_[random_.below(std::ssize(landmarks_))] - below;
    std::vector<double> values(count);
    for (double& value : values) {
      value = type == int_type ? std::floor(low + random_.uniform() * (width + 1))
                               : std::round((low + random_.uniform() * width) * 100) / 100;
    }
    return values;
  }

  Rows table(int id, int wanted) {
    const Table& declared = model_.tables[id];
    std::vector<std::int64_t> key = keys(id, wanted);
    const std::int64_t count = key.empty() ? wanted : std::ssize(key);
    Rows rows{count, {}, declared.name, Lines(count)};
    for (int column = 0; column < std::ssize(declared.columns); ++column) {
      const Type type = declared.columns[column].type;
      Cells& cells = rows.columns.emplace_back();
      if (!type.is_finite()) {
        cells.numbers = numbers(type, count);
        continue;
      }
      const bool in_key = !key.empty() && std::ranges::count(declared.key, column) > 0;
      for (std::int64_t row = 0; row < count; ++row) {
        cells.codes.push_back(static_cast<std::int32_t>(
            in_key ? std::exchange(key[row], key[row] / extent(type)) % extent(type)
                   : random_.below(extent(type))));
      }
    }
    return rows;
  }

  const Model& model_;
  std::vector<double> landmarks_;
  Random& random_;
  Dataset data_;
};

/// For each plate, the new number of each member that is kept.
using Renumbering = std::vector<std::map<std::int32_t, std::int32_t>>;

void copy_rows(const Database& database, int id, const std::vector<std::int64_t>& chosen,
               Renumbering& renumbered, Dataset& into) {
  const Model& model = database.model();
  const Rows& all = database.data().tables[id];
  Rows& kept = into.tables[id] = {std::ssize(chosen), std::vector<Cells>(all.columns.size()),
                                  all.file, Lines()};
  for (const std::int64_t row : chosen) kept.lines.append(all.lines.at(row));
  for (std::size_t column = 0; column < all.columns.size(); ++column) {
    const Type type = model.tables[id].columns[column].type;
    Cells& cells = kept.columns[column];
    for (const std::int64_t row : chosen) {
      type.is_finite() ? cells.codes.push_back(all.columns[column].codes[row])
                       : cells.numbers.push_back(all.columns[column].numbers[row]);
    }
    if (type.kind != Kind::Member || model.plates[type.of].is_fixed()) continue;
    for (std::int32_t& code : cells.codes) {
      std::vector<std::string>& labels = into.labels[type.of];
      const auto [entry, is_new] = renumbered[type.of].try_emplace(code, labels.size());
      if (is_new) labels.push_back(database.label(type, code));
      code = entry->second;
    }
  }
}

}  // namespace

std::unique_ptr<Database> make_up_data(const Model& model, int members, int rows, Random& random) {
  Inventor inventor(model, random);
  std::unique_ptr<Database> valid;
  for (int attempt = 0; attempt < (valid ? demanding_attempts : attempts); ++attempt) {
    std::unique_ptr<Database> database = if_valid(model, inventor.dataset(members, rows));
    if (database && exercises_every_draw(*database)) return database;
    if (database) valid = std::move(database);
  }
  return valid;
}

std::unique_ptr<Database> first_rows(const Database& database, std::int64_t rows) {
  const Model& model = database.model();
  Dataset data{std::vector<std::vector<std::string>>(model.plates.size()),
               std::vector<Rows>(model.tables.size())};
  Renumbering renumbered(model.plates.size());
  const auto only_describes = [&](int id) {
    return !draws_for_rows(model, id) && !is_observed_through_has(model, id) &&
           !is_looked_up(model, id);
  };
  std::vector<int> order(model.tables.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, only_describes);
  for (const int id : order) {
    const Rows& all = database.data().tables[id];
    const Type subject = model.tables[id].columns[0].type;
    // Labels and authors are kept for the documents that are, wherever they stand in their file.
    const bool follows =
        only_describes(id) && subject.kind == Kind::Member && !renumbered[subject.of].empty();
    std::vector<std::int64_t> chosen;
    for (std::int64_t row = 0; row < all.count; ++row) {
      if (follows ? renumbered[subject.of].contains(all.columns[0].codes[row])
                  : row < rows || is_looked_up(model, id)) {
        chosen.push_back(row);
      }
    }
    copy_rows(database, id, chosen, renumbered, data);
  }
  return if_valid(model, std::move(data));
}

}  // namespace gtm
