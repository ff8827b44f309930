#include "verify/compare/accept_option.hpp"

#include <algorithm>
#include <optional>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "verify/signature/golden.hpp"

namespace exactops::verify {
namespace {

struct AcceptEntry {
  std::string_view key;
  std::string tolerance;
};

std::vector<AcceptEntry> entries_of(std::string_view accept) {
  std::vector<AcceptEntry> entries;
  if (trim(accept).empty()) return entries;
  for (const std::string_view piece : split(accept, ",")) {
    const std::size_t equals = piece.find('=');
    if (equals != std::string_view::npos) {
      entries.push_back({trim(piece.substr(0, equals)), std::string(piece.substr(equals + 1))});
    } else if (entries.empty() || find_tolerance_kind(piece)) {
      entries.push_back({"", std::string(piece)});
    } else {
      // The second number of close:RTOL,ATOL.
      entries.back().tolerance += fmt::format(",{}", piece);
    }
  }
  return entries;
}

// An output's name, or else a dtype's in its usual spelling. Empty for the entry with no key.
std::string canonical_key(std::string_view key, const Signature& signature) {
  const auto is_named = [&](const Parameter& output) { return output.name == key; };
  if (key.empty() || std::any_of(signature.outputs.begin(), signature.outputs.end(), is_named))
    return std::string(key);
  if (const std::optional<DType> dtype = find_dtype(key)) return std::string(name_of(*dtype));
  refuse(ErrorCode::argument,
         "accept gives a tolerance for '{}', which is neither a dtype nor an output; the outputs "
         "are {}",
         key, join(signature.outputs, [](const Parameter& output) { return output.name; }));
}

std::string entry_for(std::string_view accept, const Signature& signature,
                      const std::vector<std::string>& keys, std::string_view fallback) {
  std::string tolerance(fallback);
  auto best = keys.end();
  std::vector<std::string> seen;
  for (const AcceptEntry& entry : entries_of(accept)) {
    const std::string key = canonical_key(entry.key, signature);
    if (std::count(seen.begin(), seen.end(), key) != 0) {
      refuse(ErrorCode::argument, "accept is '{}', which gives {} two tolerances", accept,
             key.empty() ? "the same outputs" : key);
    }
    seen.push_back(key);
    // Every tolerance has figures for float32, so this refuses only what is wrong for any output.
    parse_tolerance(entry.tolerance, DType::float32, signature.has_operator);
    const auto rank = std::find(keys.begin(), best, key);
    if (rank == best) continue;
    best = rank;
    tolerance = entry.tolerance;
  }
  return tolerance;
}

Tolerance tolerance_with_default(std::string_view accept, const Signature& signature,
                                 std::size_t output, DType dtype, const std::vector<DType>& inputs,
                                 std::string_view fallback) {
  std::vector<std::string> keys{signature.outputs[output].name, std::string(name_of(dtype))};
  if (const auto working = working_dtype(signature, inputs)) keys.emplace_back(name_of(*working));
  keys.emplace_back();
  Tolerance tolerance =
      parse_tolerance(entry_for(accept, signature, keys, fallback), dtype, signature.has_operator);
  if (signature.is_reference && (tolerance.kind == Tolerance::Kind::divide_ulp ||
                                 tolerance.kind == Tolerance::Kind::ascend950)) {
    refuse(ErrorCode::argument,
           "the tolerance '{}' needs the operator's steps, which the reference {} does not show; "
           "use ulp:N",
           tolerance.text, signature.name);
  }
  if (tolerance.kind == Tolerance::Kind::rounding && signature.function && !signature.widens) {
    refuse(
        ErrorCode::argument,
        "the tolerance '{}' calls the reference {} in float64, and it is declared not to widen its "
        "inputs; let it widen them, or use another tolerance",
        tolerance.text, signature.name);
  }
  return tolerance;
}

}  // namespace

std::string_view default_tolerance(const Signature& signature) {
  return signature.has_dimensions && signature.widens ? "rounding" : "exact";
}

std::optional<DType> working_dtype(const Signature& signature, const std::vector<DType>& inputs) {
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const bool is_fixed = inputs.size() == signature.inputs.size() && signature.inputs[k].dtype;
    if (ElementType(inputs[k]).is_float() && !is_fixed) return inputs[k];
  }
  return std::nullopt;
}

Tolerance tolerance_for(std::string_view accept, const Signature& signature, std::size_t output,
                        DType dtype, const std::vector<DType>& inputs) {
  return tolerance_with_default(accept, signature, output, dtype, inputs,
                                default_tolerance(signature));
}

Tolerance tolerance_for(std::string_view accept, const Comparison& comparison) {
  std::vector<DType> inputs;
  for (const ConstView& input : comparison.inputs) inputs.push_back(input.dtype());
  const bool has_bound = comparison.golden && comparison.golden->bound;
  return tolerance_with_default(accept, *comparison.signature, comparison.output_index,
                                comparison.type.dtype, inputs,
                                has_bound ? std::string_view(comparison.golden->bound_tolerance)
                                          : default_tolerance(*comparison.signature));
}

void validate_accept(std::string_view accept, DType dtype, bool has_inputs) {
  const std::vector<AcceptEntry> entries = entries_of(accept);
  for (const AcceptEntry& entry : entries) {
    const bool is_for_all = entries.size() == 1 && entry.key.empty();
    parse_tolerance(entry.tolerance, is_for_all ? dtype : DType::float32, has_inputs);
  }
}

bool may_use_rounding(std::string_view accept, const Signature& signature) {
  const std::vector<AcceptEntry> entries = entries_of(accept);
  const auto is_rounding = [](const AcceptEntry& entry) {
    return find_tolerance_kind(entry.tolerance) == Tolerance::Kind::rounding;
  };
  const auto has_key = [](const AcceptEntry& entry) { return !entry.key.empty(); };
  return std::any_of(entries.begin(), entries.end(), is_rounding) ||
         (default_tolerance(signature) == "rounding" &&
          std::all_of(entries.begin(), entries.end(), has_key));
}

}  // namespace exactops::verify
