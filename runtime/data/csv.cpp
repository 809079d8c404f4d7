#include "runtime/data/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <vector>

#include "runtime/data/numbers.hpp"

namespace gtm {
namespace {

bool looks_like_formula(std::string_view label) {
  const std::size_t first = label.find_first_not_of('\'');
  if (first == std::string_view::npos ||
      std::string_view("=+-@\t\r").find(label[first]) == std::string_view::npos) {
    return false;
  }
  const std::optional<double> number = parse_number(label, std::chars_format::fixed);
  return !number || !std::isfinite(*number);
}

}  // namespace

struct RecordReader::State {
  static void on_field(void* text, std::size_t size, void* self) {
    State& state = *static_cast<State*>(self);
    if (state.used + size > state.record.size()) state.record.resize(2 * (state.used + size));
    std::copy_n(static_cast<const char*>(text), size, state.record.data() + state.used);
    state.used += size;
    state.ends.push_back(state.used);
  }

  /// An exception must not pass through the C library.
  static void on_line_end(int terminator, void* self) {
    State& state = *static_cast<State*>(self);
    try {
      if (state.goes_on && state.used > 0) state.visit_record();
    } catch (...) {
      state.failure = std::current_exception();
      state.goes_on = false;
    }
    const bool ends_crlf =
        terminator == '\n' && state.last_terminator == '\r' && state.ends.empty();
    if (state.has_met_quote) {
      state.line += std::ranges::count(std::string_view(state.record.data(), state.used), '\n');
    }
    state.line += ends_crlf ? 0 : 1;
    state.last_terminator = terminator;
    state.used = 0;
    state.ends.clear();
  }

  void visit_record() {
    fields.resize(ends.size());
    for (std::size_t i = 0, start = 0; i < ends.size(); start = ends[i++]) {
      fields[i] = {record.data() + start, ends[i] - start};
    }
    goes_on = visit({line, fields});
  }

  Visit visit;
  csv_parser parser{};
  /// The fields so far, side by side, and where each ends.
  std::string record;
  std::size_t used = 0;
  std::vector<std::size_t> ends;
  std::vector<std::string_view> fields;
  std::int64_t line = 1;
  int last_terminator = 0;
  /// Only a quoted field can hold a line break.
  bool has_met_quote = false;
  bool is_well_formed = true;
  bool goes_on = true;
  std::exception_ptr failure;
};

RecordReader::RecordReader(Dialect dialect, Visit visit) : state_(std::make_unique<State>()) {
  state_->visit = std::move(visit);
  csv_init(&state_->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_blk_size(&state_->parser, 1 << 16);
  set_dialect(dialect);
}

RecordReader::~RecordReader() { csv_free(&state_->parser); }

void RecordReader::set_dialect(Dialect dialect) {
  csv_set_delim(&state_->parser, dialect.separator);
  csv_set_quote(&state_->parser, dialect.quotes ? '"' : 0);
}

bool RecordReader::read(std::string_view part) {
  State& state = *state_;
  state.has_met_quote = state.has_met_quote || part.find('"') != std::string_view::npos;
  state.is_well_formed = csv_parse(&state.parser, part.data(), part.size(), State::on_field,
                                   State::on_line_end, &state) == part.size();
  return state.is_well_formed && state.goes_on;
}

std::optional<std::int64_t> RecordReader::finish() {
  State& state = *state_;
  const bool is_whole = state.is_well_formed &&
                        csv_fini(&state.parser, State::on_field, State::on_line_end, &state) == 0;
  if (state.failure) std::rethrow_exception(state.failure);
  return is_whole || !state.goes_on ? std::nullopt : std::optional(state.line);
}

std::optional<std::int64_t> read_records(std::string_view text, Dialect dialect,
                                         RecordReader::Visit visit) {
  RecordReader reader(dialect, std::move(visit));
  reader.read(text);
  return reader.finish();
}

std::string to_quoted(std::string text) {
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), 0);
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string to_field(std::string_view label) {
  return to_quoted((looks_like_formula(label) ? "'" : "") + std::string(label));
}

std::string_view from_field(std::string_view field) {
  return field.starts_with('\'') && looks_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace gtm
