// Most changes to bytes end in a syntax error. Moving whole words, calls and lines keeps the
// syntax, and so takes the fuzzer into the analyser.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

struct Piece {
  std::size_t begin;
  std::size_t size;
};

bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// The end of the brackets that open at `at`, or `at` if none do.
std::size_t past_brackets(const std::string& text, std::size_t at) {
  for (int depth = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') ++depth;
    if (depth == 0) break;
    if (text[at] == ')' || text[at] == ']') --depth;
  }
  return at;
}

/// Each word outside comments, alone and with the brackets that follow it.
std::vector<Piece> terms_of(const std::string& text) {
  std::vector<Piece> terms;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '#') at = std::min(text.find('\n', at), text.size());
    const std::size_t begin = at;
    while (at < text.size() && is_in_word(text[at])) ++at;
    if (at == begin) continue;
    terms.push_back({begin, at - begin});
    terms.push_back({begin, past_brackets(text, at) - begin});
  }
  return terms;
}

std::vector<Piece> lines_of(const std::string& text) {
  std::vector<Piece> lines;
  for (std::size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string::npos;
       at = end + 1) {
    lines.push_back({at, end + 1 - at});
  }
  return lines;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  std::mt19937 random(seed);
  std::string text(data, data + size);
  const bool by_line = random() % 3 == 0;
  const std::vector<Piece> pieces = by_line ? lines_of(text) : terms_of(text);
  if (pieces.empty() || random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);

  const Piece from = pieces[random() % pieces.size()];
  const Piece to = pieces[random() % pieces.size()];
  const std::string copy = text.substr(from.begin, from.size);
  if (random() % 2 == 0) {
    text.replace(to.begin, to.size, copy);
  } else {
    const std::vector<std::string> operators = {" + ", " * ", " / ", " == ", ", ", " and "};
    text.insert(to.begin, by_line ? copy : copy + operators[random() % operators.size()]);
  }
  text.resize(std::min(text.size(), max_size));
  std::ranges::copy(text, data);
  return text.size();
}
