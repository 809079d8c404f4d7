// What a caller names: a model, its settings and its data.
#pragma once

#include "compiler/analyse/analyse.hpp"
#include "runtime/data/load.hpp"

namespace gtm {

struct Inputs {
  /// A path, or the name of a shipped model.
  std::string model;
  std::vector<Setting> settings;
  std::vector<TableFile> files;
  Reading reading;
  /// The model itself. `model` is then only what messages call it.
  std::optional<std::string> model_text;
};

}  // namespace gtm
