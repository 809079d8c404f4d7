#include "compiler/analyse/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"

namespace gtm {
namespace {

template <class Definition>
const Definition* find_definition(const std::vector<const Definition*>& definitions,
                                  std::string_view name) {
  const auto found =
      std::ranges::find_if(definitions, [&](const Definition* d) { return d->name.text == name; });
  return found == definitions.end() ? nullptr : *found;
}

void require_parameters(const ast::Distribution& distribution, int expected) {
  const auto found = std::ranges::count_if(distribution.arguments,
                                           [](const auto& a) { return a.is("parameter"); });
  const Span& span = distribution.name.span;
  if (found != expected) {
    fail(span,
         expected == 1 ? "a family's distribution takes exactly one `parameter`"
                       : "only a family's distribution takes a `parameter`",
         expected == 1 ? "write it as in `distribution Poisson(p: parameter) gives y: int { }`"
                       : "move it inside its family");
  }
  if (!distribution.log_base && distribution.increments.empty()) {
    fail(span, fmt::format("`{}` does not say how probable its values are", distribution.name.text),
         expected == 1 ? "add what a draw does to the statistics, as in `total += y`"
                       : "add `log_base = ...`, the log probability of a value");
  }
}

std::vector<ast::File> parse_standard_library() {
  std::vector<ast::File> files;
  for (const auto& [name, text] : standard_library_files()) {
    files.push_back(parse({"stdlib/" + name, std::string(text)}));
  }
  return files;
}

}  // namespace

bool is_definition(const ast::Statement& statement) {
  return std::holds_alternative<ast::Family>(statement.node) ||
         std::holds_alternative<ast::Distribution>(statement.node);
}

Library::Library() {
  static const std::vector<ast::File> standard = parse_standard_library();
  for (const ast::File& file : standard) {
    for (const ast::Statement& statement : file.statements) add(statement);
  }
}

const ast::Body& Library::read_file(Source source) {
  const ast::Body& statements = files_.emplace_back(parse(std::move(source))).statements;
  const auto other = std::ranges::find_if_not(statements, is_definition);
  if (other == statements.end()) return statements;
  fail(other->span, "a file that `use` brings in holds only families and distributions",
       "move this statement to the model");
}

void Library::add(const ast::Statement& statement) {
  const auto* new_family = std::get_if<ast::Family>(&statement.node);
  const auto* new_distribution = std::get_if<ast::Distribution>(&statement.node);
  if (new_family == nullptr && new_distribution == nullptr) {
    throw InternalError("this statement defines nothing");
  }
  const ast::Name& name = new_family != nullptr ? new_family->name : new_distribution->name;
  if (family(name.text) != nullptr || distribution(name.text) != nullptr ||
      !conjugates_of(name.text).empty()) {
    fail(name.span, fmt::format("`{}` is already defined", name.text), "choose another name");
  }
  if (new_family == nullptr) {
    require_parameters(*new_distribution, 0);
    distributions_.push_back(new_distribution);
    return;
  }
  if (!new_family->log_marginal) {
    fail(name.span, fmt::format("the family `{}` has no marginal", name.text),
         "add `log_marginal = ...`: the log probability of all draws, with the parameter "
         "integrated out");
  }
  for (const ast::Distribution& member : new_family->distributions) require_parameters(member, 1);
  families_.push_back(new_family);
}

const ast::Family* Library::family(std::string_view name) const {
  return find_definition(families_, name);
}

const ast::Distribution* Library::distribution(std::string_view name) const {
  return find_definition(distributions_, name);
}

std::vector<const ast::Family*> Library::conjugates_of(std::string_view name) const {
  std::vector<const ast::Family*> found = families_;
  std::erase_if(found, [&](const ast::Family* f) { return distribution_in(*f, name) == nullptr; });
  return found;
}

std::vector<std::string> Library::family_names() const {
  std::vector<std::string> names;
  names.reserve(families_.size());
  for (const ast::Family* each : families_) names.push_back(each->name.text);
  return names;
}

std::vector<std::string> Library::distribution_names() const {
  std::set<std::string> names;
  for (const ast::Distribution* each : distributions_) names.insert(each->name.text);
  for (const ast::Family* each : families_) {
    for (const ast::Distribution& member : each->distributions) names.insert(member.name.text);
  }
  return {names.begin(), names.end()};
}

const ast::Distribution* distribution_in(const ast::Family& family, std::string_view name) {
  for (const ast::Distribution& member : family.distributions) {
    if (member.name.text == name) return &member;
  }
  return nullptr;
}

std::string signature_of(const ast::Name& name, const std::vector<ast::TypedName>& arguments) {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const ast::TypedName& argument : arguments) {
    names.push_back(argument.is("plate") || argument.is("open") ? "Plate" : argument.name.text);
  }
  return fmt::format("{}({})", name.text, fmt::join(names, ", "));
}

std::vector<const ast::Family*> usual_first(const std::vector<const ast::Family*>& families) {
  std::vector<const ast::Family*> ordered;
  for (const bool open : {false, true}) {
    std::ranges::copy_if(families, std::back_inserter(ordered), [&](const ast::Family* family) {
      return open == std::ranges::any_of(family->arguments, [](auto& a) { return a.is("open"); });
    });
  }
  return ordered;
}

std::string list_signatures(const std::vector<const ast::Family*>& families) {
  std::vector<std::string> signatures;
  signatures.reserve(families.size());
  for (const ast::Family* family : usual_first(families)) {
    signatures.push_back(signature_of(family->name, family->arguments));
  }
  return fmt::format("`{}`", fmt::join(signatures, "` or `"));
}

std::string list_distributions(const ast::Family& family) {
  std::vector<std::string> signatures;
  signatures.reserve(family.distributions.size());
  for (const ast::Distribution& each : family.distributions) {
    signatures.push_back(signature_of(each.name, each.arguments));
  }
  return fmt::format("`{}`", fmt::join(signatures, "` or `"));
}

}  // namespace gtm
