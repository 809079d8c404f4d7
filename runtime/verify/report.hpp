// What a check found, and how that is laid out for a terminal.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

struct Finding {
  enum class Verdict : std::uint8_t { Passed, Failed, Note };
  Verdict verdict = Verdict::Note;
  /// Whole sentences.
  std::string text;
  /// Lines that are already laid out, such as a table.
  std::string details;
};

using Findings = std::vector<Finding>;
using Grid = std::vector<std::vector<std::string>>;

/// A paragraph in 80 columns. Its first line starts with `lead`; the others are indented as far.
std::string wrapped(std::string_view text, const std::string& lead = {});
/// Rows of cells, in aligned columns.
std::string aligned(const Grid& rows);
std::string to_text(const Findings& findings);

/// "8 rows of tokens, 3 members of Word, K = 3, alpha = 0.4".
std::string describe_sizes(const Database& database);
/// "z[3]", or "group[entity2, 1]". Rows are counted from 1.
std::string name_variable(const Database& database, const Latent& latent, std::int64_t instance);

}  // namespace gtm
