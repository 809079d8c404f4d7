// The parts of a report. Each gives what the page's script draws, as JSON, and finds its subject in
// the model's structure.
#pragma once

#include "runtime/report/figure_parts.hpp"
#include "runtime/report/memberships.hpp"

namespace gtm::report {

/// A card for each cluster of one plate, with its top labels and members; null if it has neither.
/// It also gives the clusters their words, so it comes before the other figures.
Json cards(Results& results, int clusters, const Memberships& memberships);

/// The groups that one latent makes in each context, and the members that change company.
Json groups(const Results& results, std::span<const Membership> contexts);

/// How often each two members share a cluster of one latent; null without kept draws.
Json co_membership(const Results& results, std::span<const Membership> contexts);

/// Tables, heat maps, networks and rankings of one parameter.
Json estimate_figures(const Results& results, const Parameter& parameter,
                      const Memberships& memberships);

/// How many instances have each value, for some latents of one type.
Json sizes(const Results& results, const std::vector<int>& latents);

/// How the values of two latents of the same rows go together, as topics and super-topics do.
Json cross_tables(const Results& results);

/// The data coloured by cluster: histograms, scatter plots and sequences.
Json data_figures(const Results& results);

Json traces(const Results& results);

Json search_index(const Results& results, const Memberships& memberships);

}  // namespace gtm::report
