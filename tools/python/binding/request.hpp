// The arguments of one call from Python, in a form that can be read without the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "runtime/api/options.hpp"
#include "runtime/data/memory_table.hpp"

namespace gtm::python {

template <class Number>
using Array =
    nanobind::ndarray<const Number, nanobind::ndim<1>, nanobind::c_contig, nanobind::device::cpu>;

/// A MemoryTable that keeps its arrays alive.
class Table {
 public:
  explicit Table(const std::string& heading_type);
  void add_numbers(const std::string& name, const std::string& type, const Array<double>& numbers);
  void add_labels(const std::string& name, const std::string& type,
                  const Array<std::int32_t>& codes, const nanobind::list& labels);
  /// Says that the first column only numbers the rows of a container.
  void mark_positions() { memory_->columns.at(0).holds_positions = true; }

  [[nodiscard]] std::shared_ptr<const MemoryTable> memory() const { return memory_; }

 private:
  std::shared_ptr<MemoryTable> memory_ = std::make_shared<MemoryTable>();
  std::vector<Array<double>> numbers_;
  std::vector<Array<std::int32_t>> codes_;
};

class Request {
 public:
  void set_model(const nanobind::bytes& name, std::optional<std::string> text);
  /// Values are bytes, since a path need not be UTF-8.
  void add_option(const std::string& name, const nanobind::bytes& value);
  /// As `add_option(option, "TABLE=PATH")`, with `table` read in place of that file.
  void add_table(const std::string& option, const std::string& value, const Table& table);
  /// Adds to the stop words of `table`, or of all tables if that is empty.
  void add_stop_words(const std::string& table, const std::vector<std::string>& words);

  /// Each sets `options`, and throws UsageError if the request has one that is not among them.
  void apply(const OptionList& options) const { set_options(options, given_); }
  void apply(const OptionList& options, std::vector<TableFile>& files, Reading& reading) const;
  /// The options of Inputs are taken too.
  [[nodiscard]] Inputs inputs(const OptionList& options = {}) const;

 private:
  Inputs model_;
  GivenOptions given_;
  std::map<GivenOptions::value_type, Table> tables_;
  std::map<std::string, std::vector<std::string>> stop_lists_;
};

}  // namespace gtm::python
