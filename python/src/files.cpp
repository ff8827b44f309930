// write_suite, which takes the keywords of sweep, and those that say where and how to write.
#include <string>
#include <vector>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "core/parse.hpp"
#include "reference.hpp"
#include "sweep_options.hpp"
#include "verify/files/suite.hpp"
#include "work.hpp"

namespace exactops::python {
namespace {

std::string extension_of(nb::handle format) {
  std::string extension = name_key(to_text(format, "format"));
  if (extension != "npy" && extension != "bin" && extension != "safetensors") {
    refuse_value("format", format, "accepted are npy, bin and safetensors");
  }
  return extension;
}

// The cases' ids, and any warnings.
std::pair<std::vector<std::string>, std::vector<std::string>> write_suite(
    const Keywords& keywords) {
  std::filesystem::path directory;
  if (!nb::try_cast(keywords["directory"], directory) || directory.empty()) {
    refuse_value("directory", keywords["directory"], "it must be a path");
  }
  verify::CaseFormat format{extension_of(keywords["format"])};
  if (!keywords["guard"].is_none()) format.guard = to_integer(keywords["guard"], "guard");
  if (!nb::try_cast(keywords["overwrite"], format.overwrite)) {
    refuse_value("overwrite", keywords["overwrite"], "it must be True or False");
  }
  const verify::SignaturePtr signature = signature_of(keywords, true);
  verify::SweepOptions options = sweep_options_of(*signature, keywords);
  LongWork work;
  options.progress = work.progress();
  verify::WrittenSuite suite = verify::write_suite(directory, signature, options, format);
  return {std::move(suite.ids), std::move(suite.warnings)};
}

}  // namespace

void bind_files(nb::module_& module) { module.def("write_suite", write_suite); }

}  // namespace exactops::python
