// gtm._core: runtime/api, a function for a function. gtm/_core.pyi gives the types.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "runtime/api/catalogue.hpp"
#include "runtime/api/copy_run.hpp"
#include "runtime/api/failure.hpp"
#include "runtime/api/outline.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/result_tables.hpp"
#include "runtime/api/topics.hpp"
#include "runtime/results/result_file.hpp"
#include "tools/python/binding/request.hpp"
#include "tools/python/binding/watch.hpp"

namespace gtm::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// A message may quote a path, which need not be UTF-8.
nb::str to_text(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

template <class Work>
auto unlocked(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

/// With no copy.
template <class Number>
nb::object to_array(std::vector<Number> numbers) {
  using Numbers = std::vector<Number>;
  auto* held = new Numbers(std::move(numbers));  // NOLINT(cppcoreguidelines-owning-memory)
  const nb::capsule owner(held, [](void* numbers) noexcept {
    const std::unique_ptr<Numbers> owned(static_cast<Numbers*>(numbers));
  });
  return nb::ndarray<nb::numpy, Number, nb::ndim<1>>(held->data(), {held->size()}, owner).cast();
}

nb::list to_columns(ResultTable table) {
  nb::list columns;
  for (ResultColumn& column : table) {
    columns.append(nb::make_tuple(
        to_text(column.name), name_of(column.type),
        column.has_labels ? to_array(std::move(column.codes)) : to_array(std::move(column.numbers)),
        column.has_labels ? nb::cast(column.labels) : nb::none()));
  }
  return columns;
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const nb::module_ errors = nb::module_::import_("gtm._errors");
  const auto raise = [](const nb::object& error) {
    PyErr_SetObject(error.type().ptr(), error.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted& stop) {
    raise(errors.attr("Interrupted")(to_text(stop.what()),
                                     stop.run.empty() ? nb::none() : nb::cast(stop.run)));
  } catch (...) {
    constexpr std::array names = {"Error", "UsageError", "InternalError"};
    const auto [kind, message] = describe_failure(thrown);
    raise(errors.attr(names.at(static_cast<std::size_t>(kind) - 1))(to_text(message)));
  }
}

void bind_arguments(nb::module_& module) {
  module.def("format_number_label", &format_number_label);
  module.def("find_common_type", [](const std::string& first, const std::string& second) {
    return name_of(common_type(label_type_named(first), label_type_named(second)));
  });
  nb::class_<Table>(module, "Table")
      .def(nb::init<const std::string&>())
      .def("add_numbers", &Table::add_numbers)
      .def("mark_positions", &Table::mark_positions)
      .def("add_labels", &Table::add_labels);
  nb::class_<Request>(module, "Request")
      .def(nb::init<>())
      .def("set_model", &Request::set_model, nb::arg(), nb::arg().none())
      .def("add_option", &Request::add_option)
      .def("add_table", &Request::add_table)
      .def("add_stop_words", &Request::add_stop_words);
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("take_messages", [](Watch& watch) { return to_text(watch.take_messages()); })
      .def("progress", &Watch::progress)
      .def("stop", &Watch::stop);
}

void bind_models(nb::module_& module) {
  nb::class_<Outline>(module, "Outline")
      .def_prop_ro("name", [](const Outline& outline) { return to_text(outline.name); })
      .def_ro("doc", &Outline::doc)
      .def_ro("text", &Outline::text)
      .def_ro("tables", &Outline::tables);
  module.def("outline", [](const Request& request) { return outline(request.inputs()); });
  module.def("outline_of_run", &outline_of_run);
  module.def("catalogue", [] {
    nb::list rows;
    for (const CatalogueEntry& entry : catalogue()) {
      nb::list tables;
      for (const CatalogueEntry::Table& table : entry.tables) tables.append(table.declaration);
      rows.append(nb::make_tuple(entry.name, entry.summary, tables));
    }
    return rows;
  });
  module.def("check", [](const Request& request) {
    return to_text(unlocked([&] { return check(request.inputs()); }));
  });
  module.def("explain", [](const Request& request) {
    ExplainOptions options;
    return to_text(unlocked([&] { return explain(request.inputs(options_of(options)), options); }));
  });
  module.def("diagram", [](const Request& request) {
    return to_text(unlocked([&] { return diagram(request.inputs()); }));
  });
  module.def("verify", [](const Request& request) {
    VerifyOptions options;
    const auto [report, failures] =
        unlocked([&] { return verify(request.inputs(options_of(options)), options); });
    return nb::make_tuple(to_text(report), failures);
  });
  module.def(
      "simulate",
      [](const Request& request) {
        SimulateOptions options;
        simulate(request.inputs(options_of(options)), options);
      },
      Unlocked());
}

void bind_fitting(nb::module_& module) {
  module.def(
      "fit",
      [](const Request& request, Watch& watch) {
        FitOptions options;
        fit(request.inputs(options_of(options)), options, watch.observer());
      },
      Unlocked());
  module.def(
      "resume",
      [](const Path& run, const Request& request, Watch& watch) {
        ResumeOptions options;
        request.apply(options_of(options));
        resume(run, options, watch.observer());
      },
      Unlocked());
}

nb::dict to_row(const Score& score) {
  nb::dict row;
  row["table"] = score.table;
  row["rows"] = score.rows;
  row["skipped"] = score.skipped;
  row["log_likelihood"] = score.log_likelihood;
  row["perplexity"] = score.perplexity();
  row["standard_error"] = score.standard_error;
  row["sampling_error"] = score.sampling_error;
  row["particles"] = score.particles;
  if (!score.plate.empty()) {
    row["plate"] = score.plate;
    row["fitted_members"] = score.fitted_members;
    row["new_members"] = score.new_members;
  }
  if (!score.mean_rank) return row;
  row["mean_rank"] = *score.mean_rank;
  row["pairs"] = score.pairs;
  row["pairs_ranked"] = score.pairs_ranked;
  return row;
}

nb::dict to_row(const Comparison& comparison) {
  nb::dict row;
  row["variables"] = comparison.variables;
  row["items"] = comparison.items;
  row["unlabelled"] = comparison.unlabelled;
  row["vi"] = comparison.variation_of_information;
  row["nmi"] = comparison.normalised_mutual_information;
  row["ae"] = comparison.absolute_error;
  return row;
}

template <class Result>
nb::list to_rows(const std::vector<Result>& results) {
  nb::list rows;
  for (const Result& result : results) rows.append(to_row(result));
  return rows;
}

void bind_predictions(nb::module_& module) {
  module.def("score", [](const Path& run, const Request& request, Watch& watch) {
    std::vector<TableFile> files;
    PredictOptions options{.message = watch.observer().message};
    request.apply(score_options(files, options), files, options.reading);
    return to_rows(unlocked([&] { return score(run, files, options); }));
  });
  module.def(
      "predict",
      [](const Path& run, const Request& request, Watch& watch) {
        std::vector<TableFile> files;
        PredictOptions options{.message = watch.observer().message};
        request.apply(predict_options(files, options), files, options.reading);
        std::map<std::string, std::int64_t> skipped;
        for (const Predicted::Table& table : predict(run, files, options).tables) {
          skipped[table.name] = table.skipped;
        }
        return skipped;
      },
      Unlocked());
  module.def("missing_links", [](const Path& run, const Request& request, Watch& watch) {
    std::vector<TableFile> files;
    PredictOptions options{.message = watch.observer().message};
    LinkOptions wanted;
    request.apply(list_new_data_options(files, options) + options_of(wanted));
    if (!files.empty()) fail_usage("missing links are found without new data");
    return to_columns(
        unlocked([&] { return table_of_links(run, missing_links(run, wanted, options)); }));
  });
  module.def("compare", [](const Path& run, const Path& other, const Request& request) {
    CompareOptions options;
    request.apply(options_of(options));
    return to_rows(unlocked([&] { return compare(run, other, options); }));
  });
}

void bind_results(nb::module_& module) {
  module.def("manifest", &manifest_text);
  module.def("unfinished_note", [](const Path& run) { return to_text(unfinished_note(run)); });
  module.def("result_files", &result_files);
  module.def("read_table",
             [](const Path& folder, const std::string& group, const std::string& name) {
               return to_columns(unlocked([&] { return read_result_table(folder, group, name); }));
             });
  module.def("topics", [](const Path& run, const std::string& parameter) {
    Topics topics = unlocked([&] { return read_topics(run, parameter); });
    return nb::make_tuple(topics.words, to_array(std::move(topics.words_of_topics)),
                          to_array(std::move(topics.topics_of_documents)),
                          to_array(std::move(topics.document_lengths)),
                          to_array(std::move(topics.word_counts)));
  });
  module.def("show", [](const Path& run, const Request& request) {
    ShowOptions options;
    request.apply(options_of(options));
    return to_text(unlocked([&] { return show(run, options); }));
  });
  module.def("report",
             [](const Path& run) { return to_text(unlocked([&] { return report_html(run); })); });
  module.def("copy_run", [](const Path& run, const Path& out, bool force) {
    return to_text(unlocked([&] { return copy_run(run, out, force); }));
  });
  module.def("verify_result_file", [](const Path& file) { verify_result_file(file); }, Unlocked());
}

}  // namespace
}  // namespace gtm::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own code.
  using namespace gtm::python;
  // A call that Ctrl-C left behind may still hold its arguments at exit.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(raise_in_python);
  module.def("version", &gtm::version);
  bind_arguments(module);
  bind_models(module);
  bind_fitting(module);
  bind_predictions(module);
  bind_results(module);
}
