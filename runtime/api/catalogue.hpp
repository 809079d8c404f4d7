// The models that are built in, as their own files describe them.
#pragma once

#include <string>
#include <vector>

namespace gtm {

struct CatalogueEntry {
  struct Table {
    std::string name;
    std::vector<std::string> columns;
    /// Such as "tokens(doc: Doc, word: Word)".
    std::string declaration;
    std::string doc;
  };
  std::string name;
  /// The model's `##` text on one line, and its opening words, up to a colon or full stop.
  std::string doc;
  std::string summary;
  std::vector<Table> tables;
};

/// Every shipped model, in order of name.
std::vector<CatalogueEntry> catalogue();

/// The file of a shipped model. Throws UsageError if there is none of that name.
std::string shipped_model_text(const std::string& name);

}  // namespace gtm
