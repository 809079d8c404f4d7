#pragma once

#include <deque>
#include <map>

#include "compiler/syntax/ast.hpp"

namespace gtm {

/// The files of stdlib/, by name.
const std::map<std::string, std::string_view>& standard_library_files();

/// The families and distributions that a model can name: the standard ones, then its own.
class Library {
 public:
  Library();

  /// Adds a `family` or `distribution` statement, which must outlive the library.
  void add(const ast::Statement& statement);
  /// Parses and keeps a file that holds nothing else. Gives its statements, to be added.
  const ast::Body& read_file(Source source);

  [[nodiscard]] const ast::Family* family(std::string_view name) const;
  /// A distribution that belongs to no family, such as Uniform.
  [[nodiscard]] const ast::Distribution* distribution(std::string_view name) const;
  /// The families that a distribution of this name draws from.
  [[nodiscard]] std::vector<const ast::Family*> conjugates_of(std::string_view name) const;
  [[nodiscard]] const std::vector<const ast::Family*>& families() const { return families_; }
  [[nodiscard]] std::vector<std::string> family_names() const;
  [[nodiscard]] std::vector<std::string> distribution_names() const;

 private:
  std::deque<ast::File> files_;
  std::vector<const ast::Family*> families_;
  std::vector<const ast::Distribution*> distributions_;
};

bool is_definition(const ast::Statement& statement);

const ast::Distribution* distribution_in(const ast::Family& family, std::string_view name);

/// "Beta(a, b)".
std::string signature_of(const ast::Name& name, const std::vector<ast::TypedName>& arguments);

/// Priors over open plates come last, as the less usual choice.
std::vector<const ast::Family*> usual_first(const std::vector<const ast::Family*>& families);
/// "`Beta(a, b)` or `Gamma(shape, rate)`".
std::string list_signatures(const std::vector<const ast::Family*>& families);
/// "`Bernoulli(p)` or `Binomial(trials, p)`".
std::string list_distributions(const ast::Family& family);

}  // namespace gtm
