// Turns running text into members of a plate of words.
#pragma once

#include <map>
#include <unordered_set>

#include "runtime/data/cells.hpp"
#include "runtime/data/reading.hpp"
#include "runtime/data/recoding.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

/// The stop lists that are built in, by file name.
const std::map<std::string, std::string_view>& stop_list_files();

/// The stop words or, with --split, the stop phrases, spelt as a Tokeniser spells them.
std::vector<std::string> read_stop_words(const FileOptions& options);

/// Folded as the words of a text are, with single spaces.
std::string fold_phrase(std::string_view text);

struct TokeniserOptions {
  std::vector<std::string> stop_words;
  /// If it is not empty, what stands between two of them is one word.
  std::string separator;
  Recoder recoder;
  /// Whether a word keeps a `*` that follows it.
  bool keeps_wildcards = false;
};

class Tokeniser {
 public:
  Tokeniser(MemberNumbers& vocabulary, TokeniserOptions options);

  /// Appends the words of `text`, less the stop words.
  void split(std::string_view text, std::vector<std::int32_t>& words);
  [[nodiscard]] std::int64_t stop_words_dropped() const { return dropped_; }
  [[nodiscard]] std::int64_t marks_dropped() const { return marks_; }

 private:
  /// Where the words of a run of characters are in `known_words_`.
  struct Piece {
    std::uint32_t first;
    std::uint32_t end;
    std::uint32_t marks;
  };
  /// The length of the longest entry of the stop list that `words` start with, or 0.
  [[nodiscard]] std::size_t count_stop_words(std::span<const std::string> words) const;
  Piece split_piece(std::string_view text);
  void add_piece(std::string_view text, std::vector<std::int32_t>& words);

  MemberNumbers& vocabulary_;
  std::unordered_set<std::string> stop_words_;
  std::size_t max_sequence_length_ = 1;
  std::string separator_;
  Recoder recoder_;
  bool keeps_wildcards_;
  WordSplitter splitter_;
  /// No word spans a space, so ICU need see each run of other characters only once.
  TextMap<Piece> pieces_;
  std::vector<std::int32_t> known_words_;
  std::int64_t dropped_ = 0;
  std::int64_t marks_ = 0;
};

}  // namespace gtm
