// What each stage of the compiler makes of a model, as text.
#pragma once

#include "compiler/derive/condition.hpp"

namespace gtm {

std::string describe_model(const Model& model);
std::string describe_joint(const Model& model, const Joint& joint);
std::string describe_conditionals(const Model& model, const Joint& joint,
                                  const std::vector<Conditional>& conditionals);

/// "tokens(doc: Doc, word: Word) key(...)".
std::string describe_table(const Model& model, const Table& table);
/// "phi[Topic]".
std::string describe_shape(const Model& model, const std::string& name, const Exprs& indices);

}  // namespace gtm
