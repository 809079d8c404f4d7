// What all figures are made of.
#pragma once

#include "runtime/report/results.hpp"

namespace gtm::report {

/// A figure about a declared thing, for the page's script to draw.
Json figure(const std::string& kind, const Declared& about);

/// Some members of a plate, along one side of a figure.
Json axis(const Results& results, Type type, const Codes& shown);

/// A member in a list.
Json weighted_item(const Directory& directory, Share share);

/// To a few digits, which is what the page shows, and so keeps it small.
double rounded(double value, int digits = 4);

/// 0, 1, ..., count - 1.
Codes first_codes(std::int64_t count);

/// The positions of the `limit` largest weights, largest first and ties in order.
Codes heaviest(const std::vector<double>& weights, std::size_t limit);

}  // namespace gtm::report
