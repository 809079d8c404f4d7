#include "runtime/data/reading.hpp"

#include <algorithm>
#include <array>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

FileOptions resolve_options(FileOptions own, const Reading& reading) {
  for (const auto& [setting, fallback] :
       {std::pair(&own.encoding, &reading.encoding), std::pair(&own.split, &reading.split),
        std::pair(&own.min_df, &reading.min_df), std::pair(&own.max_df, &reading.max_df)}) {
    if (setting->empty()) *setting = *fallback;
  }
  own.split = own.split == "\\n" ? "\n" : own.split == "\\t" ? "\t" : own.split;
  if (std::ranges::count(own.stop_words, "none") > 0) return own;
  if (!reading.stop_words.empty()) own.stop_words.push_back(reading.stop_words);
  std::ranges::copy(reading.more_stop_words, std::back_inserter(own.stop_words));
  if (reading.stop_list) {
    std::ranges::copy(*reading.stop_list,
                      std::back_inserter(own.stop_list ? *own.stop_list : own.stop_list.emplace()));
  }
  return own;
}

std::string option_for(TableFile::Form form) {
  constexpr std::array options = {"--data", "--text", "--counts", "--wide", "--lines", "--labels"};
  return options.at(static_cast<std::size_t>(form));
}

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> items;
  const auto malformed = read_records(list, {}, [&](const Record& record) {
    for (const std::string_view field : record.fields) items.push_back(composed(trimmed(field)));
    return true;
  });
  if (malformed) {
    fail_usage("a quote is out of place in " + printable(list),
               "put quotes around the whole item, and double each quote inside it");
  }
  if (items.empty()) items.emplace_back();
  return items;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_=,./-").find(static_cast<char>(c)) < 6;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace gtm
