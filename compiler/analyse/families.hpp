// Applies the definitions of families and distributions to a model's parameters and draws.
#pragma once

#include "compiler/analyse/arguments.hpp"

namespace gtm {

/// Gives a parameter its family's statistics, and the values that they run over.
void declare_statistics(Parameter& parameter, const ast::Family& family,
                        const Arguments& arguments);

/// Gives a parameter its family's marginal, estimates, density and likelihood.
void apply_family(Model& model, int parameter, const ast::Family& family,
                  const Arguments& arguments);

/// Whether a family can be the prior of a sampled param.
bool has_density_of_one_number(const ast::Family& family);

/// The log density of such a family at Value variable 0, as the prior of a sampled param.
Expr log_density(Model& model, const ast::Family& family, const Arguments& arguments);

/// The types of what a distribution gives.
std::vector<Type> value_types(const ast::Distribution& distribution, const Arguments& arguments);

/// Gives a draw its amounts and its log base. `arguments` include the value drawn.
void apply_distribution(Model& model, Draw& draw, const ast::Distribution& distribution,
                        const Arguments& arguments);

struct SignedTerm {
  int sign;
  Expr term;
};

/// The terms of a sum as it was written.
std::vector<SignedTerm> written_terms(const Expr& expr);

}  // namespace gtm
