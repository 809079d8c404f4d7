#include "runtime/posterior/symmetries.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "runtime/data/roles.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

/// Every subset of the latents of a plate is tried, for up to this many.
constexpr std::size_t max_latents_split = 6;
/// A renumbering has an entry for each stratum and member.
constexpr std::int64_t max_renumbering = 1 << 22;
/// The fewer the variables, the likelier a false symmetry is to hold in one state, so the more
/// states are tried.
constexpr std::int64_t values_witnessed = 4000;
constexpr std::int64_t max_witnesses = 60;
constexpr int trials_of_a_state = 3;
/// Sums in another order round differently.
constexpr double rounding = 1e-11;

/// Everything that the log joint is made of.
Expr formulas_of(const Model& model) {
  Exprs all;
  for (const Draw& draw : model.draws) {
    all = concat(concat(concat(std::move(all), draw.keys), draw.values), draw.amounts);
    all.insert(all.end(), {draw.log_base, draw.scope.guard});
  }
  for (const Parameter& parameter : model.parameters) {
    all.insert(all.end(), {parameter.cell_term, parameter.value_term, parameter.violation});
  }
  return make(Op::Add, all);
}

/// Appends to each member's marks the elements of a fixed list that it indexes. They are sorted if
/// the plate is on several axes, since renumbering then permutes them.
void mark_with_elements(const Database& database, const Expr& list, Type type,
                        std::vector<std::vector<double>>& marks) {
  const std::vector<double>& values = database.model().params[list.id()].values;
  const auto axis = std::ranges::find(list.operands(), type, &Expr::type) - list.operands().begin();
  std::vector<std::vector<double>> elements(marks.size());
  for (std::int64_t cell = 0; cell < std::ssize(values); ++cell) {
    elements[database.locate(list.operands(), cell)[axis]].push_back(values[cell]);
  }
  for (std::size_t member = 0; member < marks.size(); ++member) {
    if (std::ranges::count(list.operands(), type, &Expr::type) > 1)
      std::ranges::sort(elements[member]);
    marks[member].insert(marks[member].end(), elements[member].begin(), elements[member].end());
  }
}

/// Members share a colour when nothing in the model or the data tells them apart.
void colour_members(const Database& database, Symmetry& symmetry) {
  const Model& model = database.model();
  const Type type = symmetry.type;
  const std::int64_t size = database.extent(type);
  std::vector<bool> is_named(size);
  std::vector<std::vector<double>> marks(size);
  const auto name_all = [&](const Codes& members) {
    for (const std::int32_t member : members) {
      if (member >= 0) is_named[member] = true;
    }
  };
  for (const int latent : symmetry.latents) name_all(database.given(latent));
  for (std::size_t table = 0; table < model.tables.size(); ++table) {
    for (std::size_t i = 0; i < model.tables[table].columns.size(); ++i) {
      if (model.tables[table].columns[i].type != type) continue;
      name_all(database.data().tables[table].columns[i].codes);
    }
  }
  const auto tells_apart = [&](const Expr& e) {
    return (e.is(Op::Number) && e.type() == type) ||
           (e.is(Op::Param) && std::ranges::count(e.operands(), type, &Expr::type) > 0);
  };
  for (const Expr& e : collect(formulas_of(model), tells_apart)) {
    if (e.is(Op::Number)) {
      name_all({static_cast<std::int32_t>(e.number())});
    } else if (!model.is_sampled(e)) {
      mark_with_elements(database, e, type, marks);
    } else if (std::ranges::count(symmetry.lists, e.id(), &Expr::id) == 0) {
      symmetry.lists.push_back(e);
    }
  }
  std::map<std::vector<double>, std::int32_t> first_with;
  for (std::int32_t i = 0; i < size; ++i) {
    symmetry.colours.push_back(is_named[i] ? i : first_with.try_emplace(marks[i], i).first->second);
  }
}

class SymmetryFinder {
 public:
  explicit SymmetryFinder(Chain& chain) : chain_(chain), database_(chain.database()) {}

  void add_plate(int plate, std::vector<Symmetry>& found) {
    const Model& model = chain_.model();
    Symmetry whole{.type = {Kind::Member, plate}, .moves_indices = true};
    whole.latents = find_latents(whole.type);
    if (whole.latents.empty()) return;
    if (model.plates[plate].is_open()) return found.push_back(whole);
    colour_members(database_, whole);
    if (std::set(whole.colours.begin(), whole.colours.end()).size() == whole.colours.size() ||
        !holds(whole)) {
      return;
    }
    const auto is_indexed = [&](const Latent& latent) { return is_indexed_by(latent, plate); };
    if (!whole.lists.empty() || std::ranges::any_of(model.latents, is_indexed)) {
      return found.push_back(whole);
    }
    whole.moves_indices = false;
    for (Symmetry& part : split(whole)) {
      stratify(part);
      found.push_back(part);
    }
  }

  /// A bool that picks between two components with one prior is a label like any other.
  void add_bools(std::vector<Symmetry>& found) {
    for (const int latent : find_latents(bool_type)) {
      const bool is_given = std::ranges::any_of(
          chain_.model().givens, [&](const Given& given) { return given.latent.id() == latent; });
      Symmetry negation{.type = bool_type, .latents = {latent}, .colours = {0, 0}};
      if (is_given || !holds(negation)) continue;
      stratify(negation);
      found.push_back(negation);
    }
  }

 private:
  [[nodiscard]] std::vector<int> find_latents(Type type) const {
    std::vector<int> ids;
    for (int id = 0; id < std::ssize(chain_.model().latents); ++id) {
      if (chain_.model().latents[id].type == type) ids.push_back(id);
    }
    return ids;
  }

  /// A fitted state can be symmetric by chance, and a random one can be impossible.
  void find_witnesses() {
    State fitted = chain_.state();
    std::int64_t value_count = 1;
    for (const Codes& latent : fitted.latents) value_count += std::ssize(latent);
    const auto count = std::clamp<std::int64_t>(values_witnessed / value_count, 2, max_witnesses);
    is_large_ = value_count > values_witnessed;
    const std::vector<std::vector<double>> params = fitted.params;
    witnesses_.emplace_back(std::move(fitted), chain_.log_joint());
    for (int tried = 1; tried < 4 * count && std::ssize(witnesses_) < count; ++tried) {
      State state{random_state(database_, {}, random_).latents, params};
      const double log_joint = log_joint_of(state);
      if (std::isfinite(log_joint)) witnesses_.emplace_back(std::move(state), log_joint);
    }
  }

  double log_joint_of(const State& state) {
    chain_.set_state(state);
    return chain_.log_joint();
  }

  /// Shuffles each colour, or where that changes nothing rotates it.
  Codes shuffled(const Codes& colours) {
    std::map<std::int32_t, Codes> by_colour;
    for (std::int32_t i = 0; i < std::ssize(colours); ++i) by_colour[colours[i]].push_back(i);
    Codes number(colours.size());
    for (const auto& [colour, members] : by_colour) {
      Codes order = members;
      for (auto i = std::ssize(order) - 1; i > 0; --i) {
        std::swap(order[i], order[random_.below(i + 1)]);
      }
      if (order == members) std::ranges::rotate(order, order.begin() + 1);
      for (std::size_t i = 0; i < members.size(); ++i) number[members[i]] = order[i];
    }
    return number;
  }

  bool holds(const Symmetry& symmetry) {
    if (witnesses_.empty()) find_witnesses();
    Codes unchanged(symmetry.colours.size());
    std::iota(unchanged.begin(), unchanged.end(), 0);
    for (const auto& [witness, log_joint] : witnesses_) {
      const std::vector<Codes> strata = strata_of(database_, symmetry, witness);
      // Each trial is a recount. With many variables, one shuffle of all members is enough.
      const int trial_count = is_large_ && strata.empty() ? 1 : trials_of_a_state;
      for (int trial = 0; trial < trial_count; ++trial) {
        Renumbering numbers(
            strata.empty() ? 1 : value_count(database_, symmetry.strata[0].type(), witness));
        // Some strata stay as they are, or two members would trade places in all of them alike.
        for (int i = 0; i < std::ssize(numbers); ++i) {
          const bool moves = numbers.size() == 1 || i % trials_of_a_state == trial;
          numbers[i] = moves ? shuffled(symmetry.colours) : unchanged;
        }
        State state = witness;
        relabel(database_, symmetry, strata, numbers, state);
        const double change = std::abs(log_joint_of(state) - log_joint);
        if (std::isnan(change) || change > rounding * (1 + std::abs(log_joint))) return false;
      }
    }
    return true;
  }

  /// Latents may share a plate only for its size, as the rows and columns of a co-clustering do.
  std::vector<Symmetry> split(const Symmetry& whole) {
    const std::size_t count = whole.latents.size();
    // The last latent is never in the subset, since what is left of a symmetry is one too.
    for (unsigned subset = 1; count <= max_latents_split && subset < 1U << (count - 1); ++subset) {
      std::array parts = {whole, whole};
      for (Symmetry& part : parts) part.latents.clear();
      for (std::size_t i = 0; i < count; ++i) {
        parts[(subset >> i) & 1].latents.push_back(whole.latents[i]);
      }
      if (!holds(parts[1])) continue;
      std::vector<Symmetry> found = split(parts[0]);
      found.push_back(parts[1]);
      return found;
    }
    return {whole};
  }

  /// A latent's indices, and the keys of the parameters that it is drawn from.
  [[nodiscard]] Exprs possible_strata(int id, const Symmetry& symmetry) const {
    const Model& model = chain_.model();
    Exprs keys = model.latents[id].indices;
    for (const Draw& draw : model.draws) {
      const bool is_own = draw.of == Draw::Of::Latent && contains(draw.values, model.own(id));
      if (is_own && draw.scope.guard == model.latents[id].scope.guard) {
        keys = concat(keys, draw.keys);
      }
    }
    std::erase_if(keys, [&](const Expr& key) {
      const auto is_moved = [&](const Expr& e) {
        return e.is(Op::Latent) && std::ranges::count(symmetry.latents, e.id()) > 0;
      };
      if (key.type().kind != Kind::Member || mentions(key, is_moved)) return true;
      const std::int64_t strata = value_count(database_, key.type(), witnesses_[0].first);
      return strata < 2 || strata * std::ssize(symmetry.colours) > max_renumbering;
    });
    return keys;
  }

  void stratify(Symmetry& symmetry) {
    for (const Expr& candidate : possible_strata(symmetry.latents[0], symmetry)) {
      symmetry.strata = {candidate};
      for (const int id : std::span(symmetry.latents).subspan(1)) {
        const Exprs keys = possible_strata(id, symmetry);
        const auto key = std::ranges::find(keys, candidate.type(), &Expr::type);
        if (key != keys.end()) symmetry.strata.push_back(*key);
      }
      if (symmetry.strata.size() == symmetry.latents.size() && holds(symmetry)) return;
    }
    symmetry.strata.clear();
  }

  Chain& chain_;
  const Database& database_;
  Random random_{0};
  bool is_large_ = false;
  std::vector<std::pair<State, double>> witnesses_;
};

/// Whether `later` can be matched only once `earlier` has been.
bool waits_for(const Model& model, const Symmetry& later, const Symmetry& earlier) {
  if (&later == &earlier) return false;
  const auto is_indexed = [&](int id) { return is_indexed_by(model.latents[id], earlier.type.of); };
  const auto is_stratum = [&](const Expr& key) {
    return mentions(key, [&](const Expr& e) {
      return e.is(Op::Latent) && std::ranges::count(earlier.latents, e.id()) > 0;
    });
  };
  return std::ranges::any_of(later.latents, is_indexed) ||
         std::ranges::any_of(later.strata, is_stratum);
}

}  // namespace

std::vector<Symmetry> find_symmetries(Chain& chain) {
  const Model& model = chain.model();
  SymmetryFinder finder(chain);
  std::vector<Symmetry> waiting;
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) {
    if (is_cluster(model, {Kind::Member, plate})) finder.add_plate(plate, waiting);
  }
  finder.add_bools(waiting);
  std::vector<Symmetry> ordered;
  while (!waiting.empty()) {
    const auto next = std::ranges::min_element(waiting, {}, [&](const Symmetry& later) {
      return std::ranges::count_if(
          waiting, [&](const Symmetry& earlier) { return waits_for(model, later, earlier); });
    });
    ordered.push_back(*next);
    waiting.erase(next);
  }
  return ordered;
}

}  // namespace gtm
