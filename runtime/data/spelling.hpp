// When two labels are the same, and when they might be.
#pragma once

#include "runtime/data/reading.hpp"
#include "runtime/data/text_map.hpp"

namespace gtm {

/// More labels than this are not a set of answers or of parties.
constexpr std::size_t max_categories = 20;

/// `1` for `1.0`, as pandas writes whole numbers in a column that has gaps.
std::string_view without_zero_decimals(std::string_view text);

/// The same for labels that differ only in how they were typeset: accents composed or not, no-break
/// spaces, curly quotes, and characters of full or no width. Also for equal dates and timestamps.
std::string plain_spelling(std::string_view label);

/// The same, further, for labels that differ only in letter case, dashes, runs of spaces or a last
/// full stop, or as `1` and `1.0` do.
std::string spelling_key(std::string_view label);

/// Equal for two labels exactly if they are one member.
std::string get_label_key(std::string_view label, bool merges_spellings);

/// Throws UsageError unless --spellings is absent, `merge` or `keep`.
bool merges_spellings(const Reading& reading);

/// Finds labels that differ, and have one `spelling_key`.
class SpellingCheck {
 public:
  /// The earlier label that is spelt almost as this one is. Labels must outlive the check.
  std::optional<std::string_view> twin_of(std::string_view label);

 private:
  TextMap<std::string_view> first_with_key_;
};

[[noreturn]] void fail_on_spellings(std::string_view file, std::int64_t line,
                                    std::string_view holder, std::string_view first,
                                    std::string_view second);

}  // namespace gtm
