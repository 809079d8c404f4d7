// What a front needs to know of a model, to show it or to shape data for it.
#pragma once

#include "runtime/api/gtm.hpp"

namespace gtm {

struct Outline {
  std::string name;
  std::string doc;
  std::string text;
  /// The names of each table's columns.
  std::map<std::string, std::vector<std::string>> tables;
};

Outline outline(const Inputs& inputs);
Outline outline_of_run(const std::filesystem::path& run);

}  // namespace gtm
