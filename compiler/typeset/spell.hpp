// A formula, or a user's text, in each format's own spelling.
#pragma once

#include "compiler/typeset/math.hpp"

namespace gtm::typeset {

/// On one line, with subscripts in square brackets.
std::string to_plain(const Math& math);
/// On several lines of one width, with fractions built up and limits in place.
std::vector<std::string> to_plain_lines(const Math& math);

std::string to_tex(const Math& math);
/// Broken into aligned lines where it is too long for a page.
std::string to_tex_lines(const Math& math);
std::string escape_tex(std::string_view text);

std::string to_mathml(const Math& math, bool is_display);
std::string escape_html(std::string_view text);

}  // namespace gtm::typeset
