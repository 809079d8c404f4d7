// Weighs the candidates on a variable's shortlist, one by one.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

class ShortlistDraw {
 public:
  ShortlistDraw(Emitter& emit, const Kernel& kernel);

  /// Sets `chosen`, unless no candidate has weight.
  void draw(ir::Value uniform, const ir::Variable& chosen) const;
  [[nodiscard]] ir::Value share_of(ir::Value member) const;

 private:
  Emitter& emit_;
  const Kernel& kernel_;
  ir::Array members_;
  ir::Array sums_;
  ir::Variable count_;
  ir::Variable total_;
};

}  // namespace gtm
