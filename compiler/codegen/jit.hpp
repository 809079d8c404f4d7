// LLVM's optimiser and ORC, behind an interface that needs none of LLVM's headers.
#pragma once

#include "compiler/codegen/ir.hpp"

namespace gtm {

/// The width of this machine's vectors.
int host_vector_bytes();

class Jit {
 public:
  using Define = std::function<void(ir::Builder&)>;
  enum class Listing : std::uint8_t { Llvm, Assembly };

  /// Generates code for this machine, using no vector wider than `vector_bytes`.
  explicit Jit(int vector_bytes);
  ~Jit();
  Jit(const Jit&) = delete;
  Jit& operator=(const Jit&) = delete;

  /// Compiles the routine `name`, which `define` emits. The code lives as long as the Jit.
  ir::Routine compile(const std::string& name, const Define& define);
  /// What `define` emits, once optimised.
  std::string list(Listing listing, const Define& define);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string llvm_version();

}  // namespace gtm
