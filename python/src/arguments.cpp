#include "arguments.hpp"

#include <optional>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "gil.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::python {
namespace {

// Takes what has __index__, as NumPy's integers do, and never rounds a float.
template <class Integer>
std::optional<Integer> exact_integer(nb::handle value) {
  const nb::object index = nb::steal(PyNumber_Index(value.ptr()));
  if (!index.is_valid()) PyErr_Clear();
  Integer result{};
  return index.is_valid() && nb::try_cast(index, result) ? std::optional(result) : std::nullopt;
}

bool is_text(nb::handle value) { return nb::isinstance<nb::str>(value); }

std::optional<std::vector<std::int64_t>> exact_integers(nb::handle value) {
  if (!is_collection(value)) return std::nullopt;
  std::vector<std::int64_t> integers;
  for (const nb::handle item : value) {
    const auto integer = exact_integer<std::int64_t>(item);
    if (!integer) return std::nullopt;
    integers.push_back(*integer);
  }
  return integers;
}

}  // namespace

void refuse_value(std::string_view name, nb::handle value, std::string_view accepted) {
  refuse(ErrorCode::argument, "{} is {:.200}; {}", name, nb::repr(value).c_str(), accepted);
}

bool is_collection(nb::handle value) {
  return !is_text(value) && nb::isinstance<nb::iterable>(value);
}

std::int64_t to_integer(nb::handle value, std::string_view name) {
  const auto integer = exact_integer<std::int64_t>(value);
  if (!integer) refuse_value(name, value, "it must be an int64");
  return *integer;
}

std::uint64_t to_seed(nb::handle value) {
  const auto seed = exact_integer<std::uint64_t>(value);
  if (!seed) refuse_value("seed", value, "it must be a whole number from 0 to 2^64 - 1");
  return *seed;
}

std::string to_text(nb::handle value, std::string_view name) {
  std::string text;
  if (!nb::try_cast(value, text)) refuse_value(name, value, "it must be a string");
  return text;
}

std::string to_accept(nb::handle value) {
  if (value.is_none()) return "";
  if (is_text(value)) return to_text(value, "accept");
  if (!nb::hasattr(value, "items")) {
    refuse_value("accept", value,
                 "it must be a tolerance, or a dict from outputs or dtypes to tolerances");
  }
  std::vector<std::string> entries;
  for (const nb::handle item : call_python(value.attr("items"))) {
    const nb::object key = item[0];
    const nb::object tolerance = item[1];
    entries.push_back(fmt::format(
        "{}={}",
        is_text(key) ? to_text(key, "a key of accept") : std::string(name_of(to_dtype(key))),
        to_text(tolerance, "a tolerance in accept")));
  }
  return join(entries, std::identity(), ",");
}

std::vector<std::string> to_names(nb::handle value, std::string_view name) {
  std::vector<std::string> names;
  if (is_collection(value)) {
    for (const nb::handle item : value) {
      names.push_back(to_text(item, fmt::format("an entry of {}", name)));
    }
  } else if (!value.is_none()) {
    const std::string text = to_text(value, name);
    for (const std::string_view piece : split(text, ",")) names.emplace_back(piece);
  }
  return names;
}

bool is_first_choice(nb::handle value, std::string_view name, const char* first,
                     const char* second) {
  std::string_view text;
  if (nb::try_cast(value, text)) {
    if (text == first || name_key(text) == first) return true;
    if (name_key(text) == second) return false;
  }
  refuse_value(name, value, fmt::format("accepted are {} and {}", first, second));
}

DType to_dtype(nb::handle value) {
  if (is_text(value)) return parse_dtype(to_text(value, "dtype"));
  const nb::object name = call_python(tensors_function("dtype_name"), value);
  if (name.is_none()) {
    refuse_value("a dtype", value, "accepted are a name, and NumPy's or PyTorch's dtypes");
  }
  return parse_dtype(nb::cast<std::string>(name));
}

Shape to_shape(nb::handle value) {
  if (is_text(value)) return parse_shape(to_text(value, "shape"));
  if (const auto sizes = exact_integers(value)) return *sizes;
  if (const auto size = exact_integer<std::int64_t>(value)) return {*size};
  refuse_value("a shape", value, "it must be a tuple of whole sizes, as in (2, 3)");
}

std::vector<DType> to_dtypes(nb::handle value) {
  std::vector<DType> dtypes;
  if (is_text(value)) {
    for (const std::string& name : to_names(value, "dtypes")) dtypes.push_back(parse_dtype(name));
  } else if (is_collection(value)) {
    for (const nb::handle item : value) dtypes.push_back(to_dtype(item));
  } else {
    dtypes.push_back(to_dtype(value));
  }
  return dtypes;
}

std::vector<Shape> to_shapes(nb::handle value) {
  if (!is_collection(value)) return {to_shape(value)};
  const nb::tuple items(value);
  if (const auto sizes = exact_integers(items)) return {Shape(*sizes)};
  std::vector<Shape> shapes;
  for (const nb::handle item : items) {
    if (!is_collection(item) && !is_text(item)) {
      refuse_value("a shape", value, "accepted are a tuple of whole sizes, and one for each input");
    }
    shapes.push_back(to_shape(item));
  }
  return shapes;
}

Sections to_sections(nb::handle value) {
  if (is_text(value)) return verify::parse_sections(to_text(value, "sections"));
  const auto sections = exact_integers(value);
  if (!sections || sections->size() != 3) {
    refuse_value("sections", value, "it must be three whole numbers, as in (24, 20, 20)");
  }
  return {(*sections)[0], (*sections)[1], (*sections)[2]};
}

Options to_options(nb::handle backend_name, nb::handle threads, nb::handle float64) {
  Options options;
  if (!backend_name.is_none()) options.backend = backend(trim(to_text(backend_name, "backend")));
  options.threads = exact_integer<int>(threads).value_or(-1);
  if (options.threads < 0) {
    refuse_value("threads", threads, "it must be a whole number, or 0 for automatic");
  }
  if (float64.is_valid() && !is_first_choice(float64, "float64", "ieee", "kernel")) {
    options.float64 = Float64Rule::kernel;
  }
  return options;
}

Options options_of(const Keywords& keywords) {
  return to_options(keywords["backend"], keywords["threads"], keywords["float64"]);
}

verify::Operation operation_of(const Keywords& keywords, bool may_omit_sections) {
  const verify::Operator op = verify::parse_operator(to_text(keywords["op"], "op"));
  verify::Attributes attributes{.may_omit_sections = may_omit_sections};
  if (!keywords["sections"].is_none()) attributes.sections = to_sections(keywords["sections"]);
  if (!keywords["offset"].is_none()) attributes.offset = to_integer(keywords["offset"], "offset");
  return verify::make_operation(op, attributes);
}

}  // namespace exactops::python
