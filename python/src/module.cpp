#include "module.hpp"

#include <exception>
#include <string_view>
#include <vector>

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <exactops/backend.hpp>
#include <exactops/error.hpp>

#include "gil.hpp"

NB_MODULE(_core, module) {
  using namespace exactops;
  using namespace exactops::python;

  module.attr("version") = EXACTOPS_VERSION;
  Py_AtExit(wait_for_daemon_threads);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          // A message may quote a value that was cut short inside a character.
          PyErr_Format(static_cast<PyObject*>(python_type), "%s", error.what());
        }
      },
      nb::object(nb::module_::import_("exactops._errors").attr("Error")).release().ptr());

  module.def("backends", [] {
    std::vector<std::string_view> names;
    for (const Backend& each : backends()) names.push_back(each.name());
    return names;
  });
  bind_arrays(module);
  bind_operators(module);
  bind_verify(module);
  bind_sweep(module);
  bind_files(module);
}
