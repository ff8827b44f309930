#include "sweep_options.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"
#include "gil.hpp"
#include "verify/cases/layout.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::python {
namespace {

// To the library an empty list means all, and to a caller whose filter left nothing it does not.
void require_entries(std::size_t count, nb::handle value, std::string_view name) {
  if (count == 0) refuse_value(name, value, "that selects no case");
}

std::vector<detail::InputDTypes> dtype_entries(const verify::Signature& signature,
                                               nb::handle value) {
  std::vector<detail::InputDTypes> entries;
  if (value.is_none()) return entries;
  const bool may_mix = signature.kernel_inputs > 1 && !signature.has_dimensions &&
                       (signature.is_reference || signature.broadcasts);
  if (may_mix && nb::isinstance<nb::tuple>(value) && nb::len(value) == signature.kernel_inputs &&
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
  for (std::string& name : names) {
    if (name_key(name) == "reversed")
      refuse_value("layouts", value, "PyTorch has no reversed layout");
    if (name_key(name) == "all") name = verify::all_but_reversed;
  }
  return names;
}

// None gives an empty list.
std::vector<std::string> names_or_none(nb::handle value, std::string_view name) {
  std::vector<std::string> names = to_names(value, name);
  if (!value.is_none()) require_entries(names.size(), value, name);
  return names;
}

std::vector<int> rank_entries(nb::handle value) {
  std::vector<int> ranks;
  if (value.is_none()) return ranks;
  const auto add = [&](nb::handle entry) {
    const std::int64_t rank = to_integer(entry, "an entry of ranks");
    if (!std::in_range<int>(rank))
      refuse_value("an entry of ranks", entry, "no tensor has that rank");
    ranks.push_back(static_cast<int>(rank));
  };
  if (is_collection(value)) {
    for (const nb::handle entry : value) add(entry);
  } else {
    add(value);
  }
  require_entries(ranks.size(), value, "ranks");
  return ranks;
}

std::optional<std::int64_t> integer_or_none(nb::handle value, std::string_view name) {
  return value.is_none() ? std::nullopt : std::optional(to_integer(value, name));
}

bool to_flag(nb::handle value, std::string_view name) {
  bool flag = false;
  if (!nb::try_cast(value, flag)) refuse_value(name, value, "it must be True or False");
  return flag;
}

std::optional<double> seconds_or_none(nb::handle value, std::string_view name) {
  if (value.is_none()) return std::nullopt;
  double seconds = 0;
  if (nb::isinstance<nb::bool_>(value) || !nb::try_cast(value, seconds)) {
    refuse_value(name, value, "it must be a number of seconds, or None");
  }
  return seconds;
}

// With an old ml_dtypes NumPy has no complex32, so it is refused by name, and otherwise left out.
void keep_to_numpy_dtypes(const verify::Signature& signature, verify::SweepOptions& options) {
  const nb::module_ dtypes = nb::module_::import_("exactops._dtypes");
  if (nb::cast<bool>(dtypes.attr("HAS_COMPLEX32"))) return;
  const auto is_complex32 = [](const std::vector<DType>& entry) {
    return std::count(entry.begin(), entry.end(), DType::complex32) != 0;
  };
  const auto spells_it = [](const std::string& id) {
    return id.find("complex32") != std::string::npos;
  };
  if (std::any_of(options.dtypes.begin(), options.dtypes.end(), is_complex32) ||
      std::any_of(options.ids.begin(), options.ids.end(), spells_it)) {
    call_python(dtypes.attr("require_complex32"));
  }
  if (!options.dtypes.empty() || !options.ids.empty()) return;
  for (const std::vector<DType>& entry : signature.dtype_combinations()) {
    if (!is_complex32(entry)) options.dtypes.emplace_back(entry);
  }
}

}  // namespace

verify::SweepOptions sweep_options_of(const verify::Signature& signature,
                                      const Keywords& keywords) {
  const bool is_numpy = is_first_choice(keywords["framework"], "framework", "numpy", "torch");
  verify::SweepOptions options{
      .dtypes = dtype_entries(signature, keywords["dtypes"]),
      .shapes = shape_entries(keywords["shapes"]),
      .layouts = layout_entries(keywords["layouts"], is_numpy),
      .accept = to_accept(keywords["accept"]),
      .allow = to_names(keywords["allow"], "allow"),
      .seed = keywords["seed"].is_none() ? 0 : to_seed(keywords["seed"]),
      .options = options_of(keywords),
      .ids = names_or_none(keywords["ids"], "ids"),
      .effort = keywords["effort"].is_none() ? "standard" : to_text(keywords["effort"], "effort"),
      .ranks = rank_entries(keywords["ranks"]),
      .multiple_of = to_integer(keywords["multiple_of"], "multiple_of"),
      .operands = names_or_none(keywords["operands"], "operands"),
      .max_elements = integer_or_none(keywords["max_elements"], "max_elements"),
      .data = to_text(keywords["data"], "data"),
      .max_failures = integer_or_none(keywords["max_failures"], "max_failures"),
      .isolate = to_flag(keywords["isolate"], "isolate"),
      .timeout = seconds_or_none(keywords["timeout"], "timeout")};
  if (is_numpy) keep_to_numpy_dtypes(signature, options);
  return options;
}

}  // namespace exactops::python
