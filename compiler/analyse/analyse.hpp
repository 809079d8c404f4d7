#pragma once

#include <functional>

#include "compiler/model/model.hpp"
#include "compiler/syntax/ast.hpp"

namespace gtm {

/// `--set NAME=VALUE`: a number, `true`, `false`, or a list such as `[0.4, 0.9]`.
struct Setting {
  std::string name;
  std::string value;
};

/// Reads a file that `use` names, given the name as written.
using FileReader = std::function<Source(const std::string& name)>;

/// What a family's `origin` stands for. Both choices give the same joint, up to rounding.
enum class OriginSource : std::uint8_t {
  Declared,  ///< Its declared value, which gives the textbook formulas.
  Data,      ///< The median of the observed values, which keeps sums of reals accurate.
};

/// Version 1 had no `support` line: a family's `require ARGUMENT > 0` acted as one.
constexpr int language_version = 2;

struct AnalysisOptions {
  OriginSource origin_source = OriginSource::Declared;
  /// The version that the model was written in. Only a saved run can have an earlier one.
  int language_version = gtm::language_version;
};

/// Resolves names, checks types and conjugacy, and applies the families. Throws UserError with the
/// faults in the model, and UsageError for a setting that is malformed or names no param.
Model analyse(const ast::File& file, const std::vector<Setting>& settings,
              const FileReader& read_used, const AnalysisOptions& options = {});

}  // namespace gtm
