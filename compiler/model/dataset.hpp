// A model's data, as numbers, and a state of its latent variables.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/model/lines.hpp"

namespace gtm {

/// Members and bools are kept in `codes`, counted from 0; ints and reals in `numbers`.
struct Cells {
  std::vector<std::int32_t> codes;
  std::vector<double> numbers;
};

struct Rows {
  std::int64_t count = 0;
  std::vector<Cells> columns;
  /// Where each row came from, for messages.
  std::string file;
  Lines lines;
};

/// Something that `--labels` says of each member of a plate, such as a title or a party. The model
/// never reads it.
struct Attribute {
  int plate = 0;
  std::string name;
  /// For each member; empty where nothing is said.
  std::vector<std::string> values;
};

struct Dataset {
  /// For each plate whose members come from the data, their text.
  std::vector<std::vector<std::string>> labels;
  std::vector<Rows> tables;
  std::vector<Attribute> attributes;
};

struct State {
  /// Each latent's values, in row-major order of its indices.
  std::vector<std::vector<std::int32_t>> latents;
  std::vector<std::vector<double>> params;
  bool operator==(const State&) const = default;
};

}  // namespace gtm
