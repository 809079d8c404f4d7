// The derivation of a model's sampler, written for a reader.
#pragma once

#include "compiler/derive/interpret.hpp"
#include "compiler/typeset/document.hpp"

namespace gtm::teach {

/// A state to work through with numbers.
struct Example {
  const Database* database = nullptr;
  State state;
  /// Which instance of the variable, from 0.
  std::int64_t instance = 0;
  /// How the state was reached, as the end of a sentence.
  std::string origin;
  Interpreter::Counting counting = counting_steps;
};

struct Request {
  std::string title;
  /// One of the model's blocks, or -1 for all.
  int block = -1;
  bool is_brief = false;
  /// It is worked for the chosen block, or else the first.
  std::optional<Example> example;
};

typeset::Block handout(const Model& model, const Request& request);
typeset::Diagram plate_diagram(const Model& model);

}  // namespace gtm::teach
