#include "compiler/teach/symbols.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "compiler/teach/totals.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)

namespace {

constexpr const char* spare_latin = "uvqafhrcxybgdsmtlkzwie";

std::string initial(const std::string& name) { return boost::to_lower_copy(name.substr(0, 1)); }

/// The one-letter names that the model's loops give to a type.
std::string loop_letters(const Model& model, Type type) {
  std::string letters;
  const auto look_in = [&](const auto& things) {
    for (const auto& thing : things) {
      for (const Expr& loop : thing.scope.variables) {
        if (loop.type() == type && loop.name().size() == 1) letters += loop.name();
      }
    }
  };
  look_in(model.parameters);
  look_in(model.latents);
  look_in(model.draws);
  return letters;
}

Math primed(Math symbol, int primes) {
  Math& base = symbol.is(Math::Kind::Scripts) ? symbol.parts[0] : symbol;
  for (int i = 0; i < primes; ++i) base.text += "′";
  return symbol;
}

/// The letters in turn, and then again with one more prime.
Math name_at(const Maths& letters, int rank) {
  const int count = static_cast<int>(letters.size());
  return primed(letters[rank % count], rank / count);
}

}  // namespace

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return boost::trim_copy(text);
}

std::string doc_of(const Declared& declared) { return on_one_line(declared.doc); }

Text noun_of(const Model& model, Type type) {
  if (type.kind == Kind::Row) return "row of " + code(model.tables[type.of].name);
  if (type.kind != Kind::Member) return type == bool_type ? "truth value" : "value in a column";
  const std::string& name = model.plates[type.of].name;
  return name.size() == 1 ? "member of " + code(name) : Text(initial(name) + name.substr(1));
}

Symbols::Symbols(const Model& model) : model_(model) {
  name_as_written();
  name_indices();
  name_sizes();
  name_latents();
  name_columns();
  name_the_rest();
  name_counts();
}

std::optional<Math> Symbols::take(const std::string& wanted) {
  for (const std::string& character : characters(wanted)) {
    if (character != "_" && taken_.insert(character).second) return letter(character);
  }
  return std::nullopt;
}

Math Symbols::fresh(const std::string& wanted) {
  if (const std::optional<Math> found = take(wanted + spare_latin + "ACEFHJLMQRSUXYZ")) {
    return *found;
  }
  for (int primes = 1;; ++primes) {
    const Math spare = primed(letter("Ω"), primes);
    if (taken_.insert(spare.text).second) return spare;
  }
}

std::optional<Math> Symbols::as_written(const std::string& name) {
  if (name.size() == 1) return take(name);
  const std::size_t end = std::min(name.find_first_of("_0123456789"), name.size());
  const std::optional<std::string> greek = greek_letter(name.substr(0, end));
  if (!greek) return std::nullopt;
  if (end == name.size()) return take(*greek);
  taken_.insert(*greek);
  return scripts(letter(*greek), word(name.substr(end + (name[end] == '_' ? 1 : 0))));
}

void Symbols::name_as_written() {
  const auto name_all = [&](Sort sort, const auto& things) {
    for (int id = 0; id < std::ssize(things); ++id) {
      entries_[{sort, id, 0}] = {as_written(things[id].name).value_or(Math{}), things[id].name,
                                 doc_of(things[id])};
    }
  };
  name_all(Sort::Parameter, model_.parameters);
  name_all(Sort::Latent, model_.latents);
  name_all(Sort::Param, model_.params);
}

void Symbols::name_indices() {
  std::vector<Type> types;
  types.reserve(model_.plates.size() + model_.tables.size());
  for (int i = 0; i < std::ssize(model_.plates); ++i) types.push_back({Kind::Member, i});
  for (int i = 0; i < std::ssize(model_.tables); ++i) types.push_back({Kind::Row, i});
  // The model's own letters come before any that we choose.
  for (const Type type : types) {
    for (const char written : loop_letters(model_, type)) {
      if (const std::optional<Math> free = take({written})) indices_[type].push_back(*free);
    }
  }
  for (const Type type : types) {
    Maths& letters = indices_[type];
    if (letters.empty()) {
      letters = {
          fresh(type.kind == Kind::Row ? "ilxy" : initial(model_.plates[type.of].name) + "vu")};
    }
  }
}

void Symbols::name_sizes() {
  for (int id = 0; id < std::ssize(model_.plates); ++id) {
    const Plate& plate = model_.plates[id];
    const std::string wanted = indices_.at({Kind::Member, id})[0].text + plate.name.substr(0, 1);
    Entry* param =
        plate.size_param < 0 ? nullptr : &entries_.at({Sort::Param, plate.size_param, 0});
    if (param == nullptr) {
      entries_[{Sort::Size, id, 0}] = {
          fresh(boost::to_upper_copy(wanted) + "MLQRS"), "size(" + plate.name + ")",
          "The number of members of " + code(plate.name) +
              (plate.is_open()    ? " in use."
               : plate.is_fixed() ? fmt::format(", which is {}.", plate.fixed_size)
                                  : ".")};
    } else if (param->symbol.is_empty()) {
      param->symbol = fresh(boost::to_upper_copy(wanted) + "MLQRS");
    }
  }
}

void Symbols::name_latents() {
  std::set<Type> lent;
  for (const Table& table : model_.tables) {
    for (const Column& column : table.columns) lent.insert(column.type);
  }
  for (int id = 0; id < std::ssize(model_.latents); ++id) {
    const Latent& latent = model_.latents[id];
    Entry& entry = entries_.at({Sort::Latent, id, 0});
    const bool is_member = latent.type.kind == Kind::Member;
    if (entry.symbol.is_empty()) {
      // As w_i is a word w, the topic of b may be t_b.
      const bool borrows = is_member && indices_.at(latent.type)[0].text == initial(latent.name) &&
                           lent.insert(latent.type).second;
      entry.symbol = borrows ? letter(initial(latent.name)) : fresh(initial(latent.name) + "zyx");
    }
    if (latent.doc.empty()) entry.meaning = "A hidden " + noun_of(model_, latent.type) + ".";
  }
  for (const Latent& latent : model_.latents) {
    if (latent.type.kind != Kind::Member || indices_.at(latent.type).size() > 1) continue;
    const char first = indices_.at(latent.type)[0].text[0];
    if (first < 'a' || first >= 'z') continue;
    if (const auto next = take({static_cast<char>(first + 1)})) {
      indices_.at(latent.type).push_back(*next);
    }
  }
}

void Symbols::name_columns() {
  for (int id = 0; id < std::ssize(model_.tables); ++id) {
    const Table& table = model_.tables[id];
    for (int i = 0; i < std::ssize(table.columns); ++i) {
      const auto& [name, type] = table.columns[i];
      const bool borrows =
          type.kind == Kind::Member && std::ranges::count(table.columns, type, &Column::type) == 1;
      const Math symbol = borrows                     ? indices_.at(type)[0]
                          : type.kind == Kind::Member ? word(name)
                                                      : fresh("yx" + initial(name));
      entries_[{Sort::Column, id, i}] = {
          symbol, table.name + "." + name,
          "The " + name + " in row " + Text(indices_.at({Kind::Row, id})[0]) + " of " +
              code(table.name) + (table.key.empty() ? "." : ", or in the row with a given key.")};
    }
  }
}

void Symbols::name_the_rest() {
  for (int id = 0; id < std::ssize(model_.parameters); ++id) {
    const Parameter& parameter = model_.parameters[id];
    Entry& entry = entries_.at({Sort::Parameter, id, 0});
    if (entry.symbol.is_empty() && !parameter.is_count_table()) entry.symbol = fresh("θφψπωρχξζσ");
    if (parameter.doc.empty()) entry.meaning = "A parameter with a " + parameter.family + " prior.";
  }
  for (int id = 0; id < std::ssize(model_.params); ++id) {
    const Param& param = model_.params[id];
    Entry& entry = entries_.at({Sort::Param, id, 0});
    if (entry.symbol.is_empty()) entry.symbol = fresh("λκντδεμ");
    const auto sized = std::ranges::find(model_.plates, id, &Plate::size_param);
    if (param.doc.empty()) {
      entry.meaning = sized == model_.plates.end()
                          ? "A hyperparameter."
                          : "The number of members of " + code(sized->name) + ".";
    }
    constexpr std::size_t most_listed = 20;
    const bool are_alike =
        param.values.size() > 1 &&
        std::ranges::count(param.values, param.values[0]) == std::ssize(param.values);
    const auto listed_values =
        std::span(param.values).first(are_alike ? 1 : std::min(param.values.size(), most_listed));
    entry.meaning += fmt::format(" {} {:g}{}.", param.log_prior ? "Sampled, starting from" : "Here",
                                 fmt::join(listed_values, ", "),
                                 are_alike                           ? " in every cell"
                                 : param.values.size() > most_listed ? " and so on"
                                                                     : "");
  }
}

void Symbols::name_counts() {
  // Tables of counts share the letter n if their first subscripts tell them apart.
  std::set<Type> leads;
  std::size_t rank = 0;
  for (int id = 0; id < std::ssize(model_.parameters); ++id) {
    const Parameter& parameter = model_.parameters[id];
    for (int i = 0; i < std::ssize(parameter.statistics); ++i) {
      const Statistic& statistic = parameter.statistics[i];
      if (summed_statistic(model_, id, i) >= 0) continue;
      const Exprs indices =
          concat(parameter.indices, statistic.per_value ? parameter.values : Exprs{});
      const bool is_main = i == 0 && (statistic.per_value || statistic.name == "n");
      const Type lead = indices.empty() ? Type{} : indices[0].type();
      const bool is_clear =
          is_main &&
          (leads.empty() || (rank > 1 && indices.size() == rank && !leads.contains(lead)));
      if (is_clear) {
        leads.insert(lead);
        rank = indices.size();
      }
      const Text owner = parameter.is_count_table()
                             ? code(parameter.name)
                             : Text(entries_.at({Sort::Parameter, id, 0}).symbol);
      entries_[{Sort::Count, id, i}] = {
          is_clear ? letter("n") : fresh(is_main ? "mcq" : initial(statistic.name) + "a"),
          parameter.name + "." + statistic.name,
          !is_main ? "The statistic " + code(statistic.name) + " of the draws from " + owner + "."
          : parameter.is_count_table() ? "The table of counts " + owner + "."
          : statistic.per_value        ? "How often each value is drawn from " + owner + "."
                                       : "The number of draws from " + owner + "."};
    }
  }
}

Math Symbols::of(Sort sort, int id, int part) {
  if (sort == Sort::Size && model_.plates[id].size_param >= 0) {
    return of(Sort::Param, model_.plates[id].size_param);
  }
  if (sort == Sort::Parameter && model_.parameters[id].is_count_table()) return of(Sort::Count, id);
  if (sort == Sort::Count && summed_statistic(model_, id, part) >= 0) {
    return of(sort, id, summed_statistic(model_, id, part));
  }
  Entry& entry = entries_.at({sort, id, part});
  entry.is_used = true;
  return entry.symbol;
}

Math Symbols::index(Type type, int rank) {
  Maths& letters = indices_[type];
  if (letters.empty()) letters = {fresh("vu")};
  ranks_used_[type] = std::max(ranks_used_[type], rank + 1);
  return name_at(letters, rank);
}

Math Symbols::size_of(Type type) {
  if (type.kind == Kind::Member) return of(Sort::Size, type.of);
  const std::string& name = model_.tables[type.of].name;
  const Math rows = scripts(letter("N"), model_.tables.size() > 1 ? word(name) : Math{});
  note(rows, "The number of rows of " + code(name) + ".");
  return rows;
}

Math Symbols::histogram(const std::string& table) {
  const auto [known, is_new] = histograms_.try_emplace(table);
  if (is_new) known->second = fresh("r");
  note(known->second, "The number of rows of " + code(table) + " in a class.");
  return known->second;
}

void Symbols::note(const Math& symbol, const Text& meaning) {
  const auto is_known = [&](const auto& entry) { return entry.second.symbol == symbol; };
  if (std::ranges::any_of(entries_, is_known)) return;
  entries_[{Sort::Device, static_cast<int>(entries_.size()), 0}] = {symbol, "", meaning, true};
}

Maths Symbols::subscripts(const Exprs& indices) const {
  std::map<Type, int> ranks;
  const auto name = [&](const Expr& e) {
    const auto letters = indices_.find(e.type());
    if (letters == indices_.end()) return sign("·");
    return name_at(letters->second, ranks[e.type()]++);
  };
  Maths names;
  for (const Expr& index : indices) {
    names.push_back(index.is(Op::Pair) ? fenced(join({name(index[0]), name(index[1])}), "{}")
                                       : name(index));
  }
  return names;
}

Block Symbols::table() const {
  std::vector<Texts> rows;
  for (const auto& [type, ranks] : ranks_used_) {
    Maths names;
    names.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) names.push_back(name_at(indices_.at(type), rank));
    const bool is_member = type.kind == Kind::Member;
    const bool is_row = type.kind == Kind::Row;
    const std::string doc = is_member           ? doc_of(model_.plates[type.of])
                            : is_row            ? doc_of(model_.tables[type.of])
                            : type == bool_type ? "1 is true, and 0 is false."
                                                : "";
    rows.push_back({join(names),
                    is_member || is_row
                        ? code(is_row ? model_.tables[type.of].name : model_.plates[type.of].name)
                        : "",
                    "Any " + noun_of(model_, type) + ". " + doc});
  }
  for (const auto& [key, entry] : entries_) {
    const auto [sort, id, part] = key;
    if (!entry.is_used) continue;
    Maths under;
    if (sort == Sort::Column) under = {indices_.at({Kind::Row, id})[0]};
    if (sort == Sort::Latent) under = subscripts(model_.latents[id].indices);
    if (sort == Sort::Parameter || sort == Sort::Count) {
      const Parameter& parameter = model_.parameters[id];
      const bool per_value = sort == Sort::Count && parameter.statistics[part].per_value;
      under = subscripts(concat(parameter.indices, per_value ? parameter.values : Exprs{}));
    }
    rows.push_back({scripts(entry.symbol, join(under)), entry.name.empty() ? "" : code(entry.name),
                    entry.meaning});
  }
  return rows.empty() ? Block{} : typeset::table({"Symbol", "In the model", "Meaning"}, rows);
}

}  // namespace gtm::teach
