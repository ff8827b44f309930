#include "sweep_options.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "verify/sweep/layout.hpp"

namespace exactops::python {
namespace {

// To the library an empty list means all, and to a caller whose filter left nothing it does not.
void require_entries(std::size_t count, nb::handle value, std::string_view name) {
  if (count == 0) refuse_value(name, value, "that selects no case");
}

std::vector<detail::InputDTypes> dtype_entries(verify::Operator op, nb::handle value) {
  std::vector<detail::InputDTypes> entries;
  if (value.is_none()) return entries;
  if (op == verify::Operator::mul && nb::isinstance<nb::tuple>(value) && nb::len(value) == 2 &&
      !is_collection(value[0]) && !is_collection(value[1])) {
    refuse_value("dtypes", value, "write [a, b] for two dtypes, or [(a, b)] for one mixed pair");
  }
  if (is_collection(value)) {
    for (const nb::handle entry : value) entries.emplace_back(to_dtypes(entry));
  } else {
    for (const DType dtype : to_dtypes(value)) entries.emplace_back(dtype);
  }
  require_entries(entries.size(), value, "dtypes");
  return entries;
}

std::vector<std::vector<Shape>> shape_entries(nb::handle value) {
  if (value.is_none()) return {};
  if (!is_collection(value)) return {to_shapes(value)};
  std::vector<std::vector<Shape>> entries;
  for (const nb::handle entry : value) {
    if (!is_collection(entry) && !nb::isinstance<nb::str>(entry)) {
      refuse_value("shapes", value, "it must be a list of shapes, as in [(512,), (4, 5)]");
    }
    entries.push_back(to_shapes(entry));
  }
  require_entries(entries.size(), value, "shapes");
  return entries;
}

std::vector<std::string> layout_entries(nb::handle value, bool has_negative_strides) {
  std::vector<std::string> names = to_names(value, "layouts");
  require_entries(names.size(), value, "layouts");
  if (has_negative_strides) return names;
  const auto has = [&](std::string_view key) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return name_key(name) == key; });
  };
  if (has("reversed")) refuse_value("layouts", value, "PyTorch has no reversed layout");
  if (has("all")) {
    std::erase_if(names, [](const std::string& name) { return name_key(name) == "all"; });
    for (const std::string_view name : verify::layout_names) {
      if (name != "reversed") names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace

verify::SweepOptions sweep_options_of(verify::Operator op, const Keywords& keywords) {
  const bool is_numpy = is_first_choice(keywords["framework"], "framework", "numpy", "torch");
  verify::SweepOptions options{.dtypes = dtype_entries(op, keywords["dtypes"]),
                               .shapes = shape_entries(keywords["shapes"]),
                               .layouts = layout_entries(keywords["layouts"], is_numpy),
                               .accept = to_text(keywords["accept"], "accept"),
                               .allow = to_names(keywords["allow"], "allow"),
                               .seed = to_seed(keywords["seed"]),
                               .options = options_of(keywords),
                               .ids = to_names(keywords["ids"], "ids")};
  if (!keywords["ids"].is_none()) require_entries(options.ids.size(), keywords["ids"], "ids");
  return options;
}

}  // namespace exactops::python
