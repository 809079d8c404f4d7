// How the variables of a block are spread over the values of a key, such as their document.
#pragma once

#include "compiler/derive/affected.hpp"

#include "compiler/model/database.hpp"

namespace gtm {

/// Whether an expression is any instance of one of the unit's latents.
bool is_in_block(const Unit& unit, const Expr& e);

/// Whether the data alone give `key` one value for each of a block's variables.
bool is_key_of(const Unit& unit, const Expr& key);

class KeyValues {
 public:
  KeyValues(const Database& database, const Unit& unit, const Expr& key);

  [[nodiscard]] std::span<const std::int32_t> of_units() const {
    return column_ != nullptr ? *column_ : computed_;
  }
  /// The number of variables that have each value.
  [[nodiscard]] const Codes& sizes() const { return sizes_; }
  /// The mean number of successive variables that share a value: as they stand, or once sorted.
  [[nodiscard]] double run_length() const { return run_length_; }
  [[nodiscard]] double sorted_run_length() const;

  /// The variables, sorted by the key.
  [[nodiscard]] Index in_order() const;

 private:
  const Codes* column_ = nullptr;
  Codes computed_;
  Codes sizes_;
  double run_length_ = 1;
};

}  // namespace gtm
