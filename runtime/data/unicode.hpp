// Text, through ICU.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gtm {

/// Word boundaries can differ between its versions.
std::string get_icu_version();

/// Whether `bytes` are UTF-8, with no NUL.
bool is_text(std::string_view bytes);

/// Whether a file starts with the byte-order mark of an encoding that is not UTF-8.
bool has_other_encoding(std::string_view bytes);

/// The bytes of a file as UTF-8. If they have no byte-order mark and are not UTF-8, or
/// are ASCII where `encoding` has 7 bits, `encoding` says what they are.
std::string to_utf8(std::string bytes, const std::string& path, const std::string& encoding);

/// Throws UserError, with the line if `first_line` is not 0, for bytes that are not text in UTF-8.
void check_text(std::string_view bytes, const std::string& path, std::int64_t first_line);

/// to_utf8 and then check_text.
std::string decode(std::string bytes, const std::string& path, const std::string& encoding = {});

/// In UTF-8; empty if it is out of range.
std::string encode_character(std::int32_t code_point);

/// One spelling for composed and decomposed accents.
std::string composed(std::string_view text);

/// One spelling for all letter cases and compatible forms.
std::string folded(std::string_view text);

/// As `folded`, for a word that results show. A typographic apostrophe makes no new word.
std::string fold_word(std::string_view text);

bool is_ascii(std::string_view text);
std::string_view trimmed(std::string_view text);

/// At most about `limit` bytes of UTF-8, with an ellipsis where it was cut.
std::string shortened(std::string text, std::size_t limit);

/// Removes the first line from `text`, and gives it without its ending.
std::string_view take_line(std::string_view& text);

/// Whether `name` is among `names`, in any letter case.
bool has_name(const std::vector<std::string>& names, std::string_view name);

/// Splits text at Unicode's word boundaries, and by dictionary for Chinese, Japanese and Thai.
class WordSplitter {
 public:
  WordSplitter();
  ~WordSplitter();
  WordSplitter(const WordSplitter&) = delete;
  WordSplitter& operator=(const WordSplitter&) = delete;

  /// The words and numbers of `text`, folded; punctuation and symbols are no words.
  std::vector<std::string> split(std::string_view text);
  /// The punctuation marks and symbols in the last text.
  [[nodiscard]] std::uint32_t marks() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtm
