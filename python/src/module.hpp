// The parts of exactops._core. The package's functions call them with every argument in place.
#pragma once

#include <nanobind/nanobind.h>

namespace exactops::python {

namespace nb = nanobind;

// The arguments of a function of the package, by name: its locals().
using Keywords = nb::typed<nb::dict, nb::str, nb::any>;

void bind_arrays(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_verify(nb::module_& module);
void bind_sweep(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace exactops::python
