#include "runtime/data/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "runtime/data/files.hpp"

namespace gtm {
namespace {

constexpr std::int32_t stop_word = -1;

bool is_space(unsigned char c) { return c <= ' '; }

/// Joins the words of one entry of a stop list, such as `e-mail`, which only match together.
constexpr char sequence_separator = '-';

void append_list_entries(const std::string& list, const std::string& encoding,
                         std::vector<std::string>& entries) {
  if (list == "none") return;
  const auto built_in = stop_list_files().find(list + ".stop");
  const std::string text = built_in != stop_list_files().end()
                               ? std::string(built_in->second)
                               : decode(read_bytes(list), list, encoding);
  for (std::string_view rest = text; !rest.empty();) {
    // Snowball's lists put their comments after a bar.
    const std::string line = " " + std::string(take_line(rest));
    entries.push_back(line.substr(0, std::min(line.find(" #"), line.find(" |"))));
  }
}

}  // namespace

std::string fold_phrase(std::string_view text) {
  std::string phrase(trimmed(fold_word(text)));
  std::ranges::replace_if(phrase, is_space, ' ');
  const auto spare = std::ranges::unique(phrase, [](char a, char b) { return a == ' ' && b == a; });
  phrase.erase(spare.begin(), spare.end());
  return phrase;
}

std::vector<std::string> read_stop_words(const FileOptions& options) {
  std::vector<std::string> entries = options.stop_list.value_or(std::vector<std::string>{});
  for (const std::string& list : options.stop_words) {
    append_list_entries(list, options.encoding, entries);
  }
  // An index term such as `US` or `IT` is no stop word.
  if (!options.has_stop_words() && options.split.empty()) {
    append_list_entries("english", {}, entries);
  }
  WordSplitter splitter;
  std::vector<std::string> stop_words;
  for (const std::string& entry : entries) {
    if (!options.split.empty()) {
      stop_words.push_back(fold_phrase(entry));
      continue;
    }
    const std::string line = fold_word(entry);
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
      end = std::min(line.find_first_of(" \t,;", start), line.size());
      stop_words.push_back(fmt::to_string(fmt::join(splitter.split(line.substr(start, end - start)),
                                                    std::string_view(&sequence_separator, 1))));
    }
  }
  std::erase(stop_words, "");
  return stop_words;
}

Tokeniser::Tokeniser(MemberNumbers& vocabulary, TokeniserOptions options)
    : vocabulary_(vocabulary),
      stop_words_(options.stop_words.begin(), options.stop_words.end()),
      separator_(std::move(options.separator)),
      recoder_(std::move(options.recoder)),
      keeps_wildcards_(options.keeps_wildcards) {
  for (const std::string& entry : options.stop_words) {
    max_sequence_length_ = std::max<std::size_t>(max_sequence_length_,
                                                 1 + std::ranges::count(entry, sequence_separator));
  }
}

std::size_t Tokeniser::count_stop_words(std::span<const std::string> words) const {
  std::size_t count = 0;
  std::string sequence;
  for (std::size_t i = 0; i < std::min(words.size(), max_sequence_length_); ++i) {
    sequence += words[i];
    if (stop_words_.contains(sequence)) count = i + 1;
    sequence += sequence_separator;
  }
  return count;
}

Tokeniser::Piece Tokeniser::split_piece(std::string_view text) {
  const auto first = static_cast<std::uint32_t>(known_words_.size());
  std::vector<std::string> words =
      separator_.empty() ? splitter_.split(text) : std::vector{fold_phrase(text)};
  std::erase(words, "");
  if (keeps_wildcards_ && separator_.empty() && !words.empty() &&
      text.substr(0, text.find_last_not_of(",;.") + 1).ends_with('*')) {
    words.back() += '*';
  }
  for (std::size_t i = 0; i < words.size();) {
    const std::size_t stop_count = count_stop_words(std::span(words).subspan(i));
    const std::string_view word = stop_count > 0 ? "" : recoder_.recode(words[i]);
    const std::size_t count = std::max<std::size_t>(stop_count, 1);
    known_words_.insert(known_words_.end(), count,
                        word.empty() ? stop_word : vocabulary_.number(word));
    i += count;
  }
  return {first, static_cast<std::uint32_t>(known_words_.size()), splitter_.marks()};
}

inline void Tokeniser::add_piece(std::string_view text, std::vector<std::int32_t>& words) {
  const Piece piece = pieces_.find_or(text, [&] { return split_piece(text); });
  marks_ += piece.marks;
  for (std::uint32_t i = piece.first; i < piece.end; ++i) {
    if (known_words_[i] == stop_word) {
      ++dropped_;
    } else {
      words.push_back(known_words_[i]);
    }
  }
}

void Tokeniser::split(std::string_view text, std::vector<std::int32_t>& words) {
  if (separator_.empty() || separator_ == " ") {
    for (const auto* at = text.begin();
         (at = std::find_if_not(at, text.end(), is_space)) != text.end();) {
      const auto* end = std::find_if(at, text.end(), is_space);
      add_piece({at, end}, words);
      at = end;
    }
    return;
  }
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find(separator_, at), text.size());
    add_piece(text.substr(at, end - at), words);
    at = end + separator_.size();
  }
}

}  // namespace gtm
