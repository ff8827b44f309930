// Python's values as the library's. Each refusal says what came and what is accepted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/dtype.hpp>
#include <exactops/options.hpp>
#include <exactops/shape.hpp>
#include <exactops/verify/operation.hpp>

#include "module.hpp"

namespace exactops::python {

[[noreturn]] void refuse_value(std::string_view name, nb::handle value, std::string_view accepted);

// A list, a tuple or any other iterable, but not a string.
bool is_collection(nb::handle value);

std::int64_t to_integer(nb::handle value, std::string_view name);
std::uint64_t to_seed(nb::handle value);
std::string to_text(nb::handle value, std::string_view name);

// None, a tolerance, or a dict from outputs' names and dtypes to tolerances, as the library spells
// it.
std::string to_accept(nb::handle value);

// A collection of names, or one string with commas between them.
std::vector<std::string> to_names(nb::handle value, std::string_view name);

// Whether the value is the first of two names.
bool is_first_choice(nb::handle value, std::string_view name, const char* first,
                     const char* second);

// A name, or NumPy's or PyTorch's object.
DType to_dtype(nb::handle value);
Shape to_shape(nb::handle value);

// One for each input, or one for all.
std::vector<DType> to_dtypes(nb::handle value);
std::vector<Shape> to_shapes(nb::handle value);

Sections to_sections(nb::handle value);
Options to_options(nb::handle backend_name, nb::handle threads, nb::handle float64 = {});

// From the keywords backend, threads and float64.
Options options_of(const Keywords& keywords);

// From the keywords op, sections and offset.
verify::Operation operation_of(const Keywords& keywords, bool may_omit_sections = false);

}  // namespace exactops::python
