// From what the caller names to a model and its data.
#pragma once

#include "compiler/model/database.hpp"
#include "runtime/api/gtm.hpp"

namespace gtm {

/// The files of models/, by name.
const std::map<std::string, std::string_view>& model_files();

Model read_model(const Inputs& inputs, OriginSource origin_source = OriginSource::Declared);

/// A model with its data, checked against each other.
class Problem {
 public:
  explicit Problem(const Inputs& inputs, OriginSource origin_source = OriginSource::Data);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  /// What was loaded, for the user to check at a glance.
  [[nodiscard]] std::string summary() const;

  Model model;
  std::vector<std::string> stop_words;
  std::vector<LoadReport> reports;
  LabelTypes label_types;
  std::unique_ptr<Database> database;

 private:
  std::string account_;
};

}  // namespace gtm
