#include "tools/python/binding/request.hpp"

#include <algorithm>

namespace gtm::python {

Table::Table(const std::string& heading_type) {
  memory_->heading_type = label_type_named(heading_type);
}

void Table::add_numbers(const std::string& name, const std::string& type,
                        const Array<double>& numbers) {
  numbers_.push_back(numbers);
  memory_->columns.push_back(
      {name, MemoryTable::Numbers(numbers.data(), numbers.size()), label_type_named(type)});
}

void Table::add_labels(const std::string& name, const std::string& type,
                       const Array<std::int32_t>& codes, const nanobind::list& labels) {
  codes_.push_back(codes);
  MemoryTable::Text text{{codes.data(), codes.size()}, {}};
  text.values.reserve(labels.size());
  for (const nanobind::handle label : labels) {
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(label.ptr(), &size);
    if (bytes == nullptr) throw nanobind::python_error();
    text.values.emplace_back(bytes, size);
  }
  memory_->columns.push_back({name, std::move(text), label_type_named(type)});
}

void Request::set_model(const nanobind::bytes& name, std::optional<std::string> text) {
  model_.model.assign(name.c_str(), name.size());
  model_.model_text = std::move(text);
}

void Request::add_option(const std::string& name, const nanobind::bytes& value) {
  given_.emplace_back(name, std::string(value.c_str(), value.size()));
}

void Request::add_table(const std::string& option, const std::string& value, const Table& table) {
  tables_.emplace(given_.emplace_back(option, value), table);
}

void Request::add_stop_words(const std::string& table, const std::vector<std::string>& words) {
  std::ranges::copy(words, std::back_inserter(stop_lists_[table]));
}

void Request::apply(const OptionList& options, std::vector<TableFile>& files,
                    Reading& reading) const {
  apply(options);
  for (const auto& [table, words] : stop_lists_) {
    (table.empty() ? reading.stop_list : find_file(files, table, "stop_words").options.stop_list) =
        words;
  }
  for (TableFile& file : files) {
    const auto table = tables_.find({option_for(file.form), file.table + "=" + file.path});
    if (table != tables_.end()) file.memory = table->second.memory();
  }
}

Inputs Request::inputs(const OptionList& options) const {
  Inputs inputs = model_;
  apply(options_of(inputs) + options, inputs.files, inputs.reading);
  return inputs;
}

}  // namespace gtm::python
