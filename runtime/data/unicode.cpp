#include "runtime/data/unicode.hpp"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"

namespace gtm {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw InternalError(std::string("ICU: ") + u_errorName(status));
}

icu::StringPiece piece(std::string_view text) {
  return {text.data(), static_cast<std::int32_t>(text.size())};
}

std::string normalise(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  form(status)->normalizeUTF8(0, piece(text), sink, nullptr, status);
  check(status);
  return result;
}

struct ByteOrderMark {
  std::string encoding;
  std::int32_t size = 0;
};

ByteOrderMark mark_of(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t size = 0;
  const icu::StringPiece start = piece(bytes.substr(0, 4));
  const char* encoding = ucnv_detectUnicodeSignature(start.data(), start.size(), &size, &status);
  return {encoding != nullptr ? encoding : "UTF-8", size};
}

constexpr const char* usual_encodings =
    "common ones are windows-1252, macintosh, shift_jis, gb18030 and utf-16le";

/// ICU takes these names for IBM's code pages, where Windows and Python mean Microsoft's.
std::string get_converter_name(const std::string& encoding) {
  for (const std::string number : {"874", "949", "950"}) {
    if (ucnv_compareNames(encoding.c_str(), ("cp" + number).c_str()) == 0) {
      return "windows-" + number;
    }
  }
  return encoding;
}

/// Text in such an encoding is valid UTF-8 too, so that says nothing about a file.
bool is_seven_bit(const UConverter* converter) {
  const UConverterType type = ucnv_getType(converter);
  return type == UCNV_ISO_2022 || type == UCNV_HZ || type == UCNV_UTF7 || type == UCNV_IMAP_MAILBOX;
}

/// Where `bytes` stop being text in UTF-8.
std::size_t first_fault(std::string_view bytes) {
  if (is_ascii(bytes) && bytes.find('\0') == std::string_view::npos) return bytes.size();
  const std::int64_t size = std::ssize(bytes);
  for (std::int64_t at = 0; at < size;) {
    const std::int64_t start = at;
    UChar32 character = 0;
    U8_NEXT(bytes.data(), at, size, character);  // NOLINT
    if (character <= 0) return start;
  }
  return bytes.size();
}

}  // namespace

std::string get_icu_version() { return U_ICU_VERSION; }

bool is_text(std::string_view bytes) { return first_fault(bytes) == bytes.size(); }

bool has_other_encoding(std::string_view bytes) { return mark_of(bytes).encoding != "UTF-8"; }

std::string to_utf8(std::string bytes, const std::string& path, const std::string& encoding) {
  auto [name, mark_size] = mark_of(bytes);
  bytes.erase(0, mark_size);
  UErrorCode status = U_ZERO_ERROR;
  if (mark_size == 0 && !encoding.empty()) name = encoding;
  if (name == "UTF-8") return bytes;
  const icu::LocalUConverterPointer converter(ucnv_open(get_converter_name(name).c_str(), &status));
  if (U_FAILURE(status) != 0) {
    fail_usage("--encoding " + printable(name) + ": no encoding has this name", usual_encodings);
  }
  if (mark_size == 0 && is_text(bytes) &&
      !(is_seven_bit(converter.getAlias()) && is_ascii(bytes))) {
    return bytes;
  }
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  const icu::UnicodeString text(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                                converter.getAlias(), status);
  if (U_FAILURE(status) != 0) {
    fail_in_file(path, 0, "this is not text in " + name,
                 mark_size == 0 ? "give --encoding another name" : "the file may be cut short");
  }
  bytes.clear();
  return text.toUTF8String(bytes);
}

void check_text(std::string_view bytes, const std::string& path, std::int64_t first_line) {
  const std::size_t fault = first_fault(bytes);
  if (fault == bytes.size()) return;
  fail_in_file(path,
               first_line == 0 ? 0 : first_line + std::ranges::count(bytes.substr(0, fault), '\n'),
               "this is not UTF-8 text",
               std::string("save the file in UTF-8, or name its encoding with --encoding; ") +
                   usual_encodings);
}

std::string decode(std::string bytes, const std::string& path, const std::string& encoding) {
  reject_binary_format(bytes, path);
  bytes = to_utf8(std::move(bytes), path, encoding);
  check_text(bytes, path, 1);
  return bytes;
}

std::string encode_character(std::int32_t code_point) {
  std::string bytes;
  return icu::UnicodeString(code_point).toUTF8String(bytes);
}

std::string composed(std::string_view text) {
  return normalise(text, icu::Normalizer2::getNFCInstance);
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
  }
  return normalise(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::string fold_word(std::string_view text) {
  if (is_ascii(text)) return folded(text);
  icu::UnicodeString wide = icu::UnicodeString::fromUTF8(folded(text));
  wide.findAndReplace(u"\u2019", u"'");
  // NFKC decomposes the vowel AM of Thai and Lao into two characters, which nobody types.
  wide.findAndReplace(u"\u0E4D\u0E32", u"\u0E33");
  wide.findAndReplace(u"\u0ECD\u0EB2", u"\u0EB3");
  std::string word;
  return wide.toUTF8String(word);
}

bool is_ascii(std::string_view text) {
  // A loop with no early exit is vectorised.
  unsigned char bits = 0;
  for (const char byte : text) bits |= byte;
  return bits < 0x80;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  }
  return text;
}

std::string shortened(std::string text, std::size_t limit) {
  if (text.size() <= limit) return text;
  while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;
  text.resize(limit);
  return text + "…";
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

bool has_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::count(names, folded(name), folded) > 0;
}

struct WordSplitter::State {
  std::unique_ptr<icu::BreakIterator> boundaries;
  std::uint32_t marks = 0;
};

WordSplitter::WordSplitter() : state_(std::make_unique<State>()) {
  UErrorCode status = U_ZERO_ERROR;
  state_->boundaries.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  check(status);
}

WordSplitter::~WordSplitter() = default;

std::vector<std::string> WordSplitter::split(std::string_view text) {
  // Folding comes after the split, since it would change the boundaries.
  icu::UnicodeString wide = icu::UnicodeString::fromUTF8(is_ascii(text) ? text : composed(text));
  // ICU 72 alone takes `@` for a letter.
  wide.findAndReplace(u"@", u"#");
  // A narrow no-break space would join words.
  wide.findAndReplace(u"\u202F", u" ");
  icu::BreakIterator& boundaries = *state_->boundaries;
  boundaries.setText(wide);
  std::vector<std::string> words;
  state_->marks = 0;
  for (std::int32_t start = 0, end = boundaries.next(); end != icu::BreakIterator::DONE;
       start = end, end = boundaries.next()) {
    if (boundaries.getRuleStatus() != UBRK_WORD_NONE) {
      std::string word;
      word = fold_word(wide.tempSubStringBetween(start, end).toUTF8String(word));
      if (!word.empty()) words.push_back(std::move(word));
    } else if (u_isUWhiteSpace(wide.char32At(start)) == 0) {
      ++state_->marks;
    }
  }
  return words;
}

std::uint32_t WordSplitter::marks() const { return state_->marks; }

}  // namespace gtm
