// Writes and reads a case's id (docs/cases.md). These are an operator's, and a signature's:
//   mul.float16+float32.8x1+513.padded-0.hard3.seed7
//   loss.bfloat16.M=7+N=1025.smoothing=0p1.padded-x.large-mean2.target=-100-some.seed7
#include <algorithm>
#include <array>

#include "core/parse.hpp"
#include "verify/base/wording.hpp"
#include "verify/cases/case_spec.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

constexpr std::array<std::string_view, 6> data_names{"ordinary", "hard", "edges",
                                                     "cross",    "all",  "single"};
constexpr std::string_view finite_prefix = "finite-";
// The sizes of a signature whose shapes are all numbers.
constexpr std::string_view no_dimensions = "fixed";

std::string target_name(const Signature& signature, std::size_t tensor) {
  return signature.is_output(tensor) || signature.has_dimensions ? signature.tensor(tensor).name
                                                                 : std::to_string(tensor);
}

std::string sentinel_id(const Signature& signature, const SentinelUse& use) {
  return fmt::format("{}={}-{}", signature.inputs[use.input].name, use.value,
                     use.is_everywhere ? "all" : "some");
}

std::string sizes_id(const CaseSpec& spec) {
  if (spec.signature->has_dimensions) {
    return spec.binding.empty() ? std::string(no_dimensions)
                                : binding_text(*spec.signature, spec.binding, "+");
  }
  const auto sizes = [](const Shape& shape) {
    return shape.empty() ? "scalar" : join(shape, std::identity(), "x");
  };
  return join(spec.shapes, sizes, "+");
}

// The texts after "NAME=" in a piece that has one such part for each of `named`, in order.
template <class Named>
std::vector<std::string_view> read_assignments(std::string_view piece,
                                               const std::vector<Named>& named) {
  std::vector<std::string_view> values = split(piece, "+");
  bool fits = values.size() == named.size();
  for (std::size_t k = 0; fits && k < named.size(); ++k) {
    fits = values[k].starts_with(named[k].name + "=");
    if (fits) values[k].remove_prefix(named[k].name.size() + 1);
  }
  if (fits) return values;
  const auto blank = [](const Named& each) { return each.name + "=..."; };
  refuse(ErrorCode::argument, "'{}' should be {}", piece, join(named, blank, "+"));
}

void read_sizes(std::string_view piece, CaseSpec& spec) {
  const Signature& signature = *spec.signature;
  if (!signature.has_dimensions) {
    for (const auto shape : split(piece, "+")) spec.shapes.push_back(parse_shape(shape));
    return;
  }
  Binding binding;
  if (!signature.dimensions.empty() || piece != no_dimensions) {
    for (const std::string_view size : read_assignments(piece, signature.dimensions))
      binding.push_back(number_after<std::int64_t>("", size));
  }
  spec = spec.bound_to(binding);
}

void read_scalars(std::string_view piece, CaseSpec& spec) {
  const std::vector<ScalarParameter>& scalars = spec.signature->scalars;
  const std::vector<std::string_view> texts = read_assignments(piece, scalars);
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    const std::vector<Scalar> values =
        scalars[k].dimension ? std::vector{spec.scalars[k]} : scalars[k].values;
    const auto value = std::ranges::find(values, texts[k], scalar_id);
    if (value == values.end()) {
      refuse(ErrorCode::argument, "{} is '{}'; accepted are {}", scalars[k].name, texts[k],
             join(values, scalar_id));
    }
    spec.scalars[k] = *value;
  }
}

void read_layout(std::string_view piece, CaseSpec& spec) {
  for (std::size_t tensor = 0; tensor < spec.signature->tensor_count(); ++tensor) {
    const std::string suffix = "-" + target_name(*spec.signature, tensor);
    if (!piece.ends_with(suffix)) continue;
    piece.remove_suffix(suffix.size());
    spec.target = tensor;
    break;
  }
  spec.layout = parse_layout(piece);
}

void read_data(std::string_view piece, CaseSpec& spec) {
  spec.is_finite = piece.starts_with(finite_prefix);
  if (spec.is_finite) piece.remove_prefix(finite_prefix.size());
  std::vector<std::string_view> accepted;
  const auto is_named = [&](std::string_view name) {
    accepted.push_back(name);
    if (piece.starts_with(name)) spec.variant = number_after<std::uint32_t>(name, piece);
    return piece.starts_with(name);
  };
  for (std::size_t i = 0; !spec.signature->has_dimensions && i < data_names.size(); ++i) {
    spec.data = static_cast<CaseData>(i);
    if (is_named(data_names[i])) return;
  }
  for (std::size_t i = 0; spec.signature->takes_row_data() && i < row_kinds.size(); ++i) {
    spec.data = CaseData::rows;
    spec.rows = static_cast<RowKind>(i);
    if (is_named(row_kinds[i].id)) return;
  }
  refuse(ErrorCode::argument, "unknown data '{}'; accepted are {}", piece, join(accepted));
}

void read_sentinel(std::string_view piece, CaseSpec& spec) {
  for (SentinelUse use : sentinels_of(*spec.signature)) {
    use.is_everywhere = piece.ends_with("-all");
    if (sentinel_id(*spec.signature, use) == piece) spec.sentinel = use;
  }
  if (!spec.sentinel) refuse(ErrorCode::argument, "'{}' names no sentinel of an input", piece);
}

CaseSpec read_id(std::string_view id, const SignaturePtr& own) {
  const std::vector<std::string_view> pieces = split(id, ".");
  auto next = pieces.begin();
  const auto take = [&](std::string_view what) {
    if (next == pieces.end()) refuse(ErrorCode::argument, "it ends before its {}", what);
    return *next++;
  };
  CaseSpec spec;
  const std::string_view op = take("operator");
  spec.signature = own && own->name == op ? own : signature_of({parse_operator(op)});
  for (const auto name : split(take("dtypes"), "+")) spec.dtypes.push_back(parse_dtype(name));
  read_sizes(take("shapes"), spec);
  if (!spec.signature->attribute_name.empty()) {
    spec.signature = spec.signature->with_attribute_id(take(spec.signature->attribute_name));
  }
  if (!spec.signature->scalars.empty()) read_scalars(take("scalars"), spec);
  read_layout(take("layout"), spec);
  read_data(take("data"), spec);
  if (next != pieces.end() && next->find('=') != next->npos) read_sentinel(take("sentinel"), spec);
  if (next != pieces.end()) spec.seed = number_after<std::uint64_t>("seed", take("seed"));
  if (next != pieces.end()) refuse(ErrorCode::argument, "'{}' follows its end", *next);

  validate(spec);
  if (!spec.has_its_layout()) refuse(ErrorCode::layout, "these tensors cannot have that layout");
  const bool lacks_data =
      (spec.data == CaseData::all && count_all_inputs(*spec.signature, spec.dtypes) == 0) ||
      (spec.data == CaseData::cross &&
       (!spec.signature->is_elementwise || spec.signature->kernel_inputs != 2));
  if (lacks_data) refuse(ErrorCode::argument, "these inputs cannot have that data");
  return spec;
}

}  // namespace

std::string CaseSpec::dtypes_text() const {
  return join(
      dtypes, [](DType dtype) { return name_of(dtype); }, "+");
}

std::string CaseSpec::id() const {
  std::string id = fmt::format("{}.{}.{}", signature->name, dtypes_text(), sizes_id(*this));
  if (!signature->attribute_name.empty()) id += "." + signature->attribute_id();
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    id += fmt::format("{}{}={}", k == 0 ? '.' : '+', signature->scalars[k].name,
                      scalar_id(scalars[k]));
  }
  id += fmt::format(".{}", name_of(layout));
  if (target) id += fmt::format("-{}", target_name(*signature, *target));
  id += fmt::format(
      ".{}{}{}", is_finite ? finite_prefix : "",
      data == CaseData::rows ? names_of(rows).id : data_names[static_cast<std::size_t>(data)],
      variant);
  if (sentinel) id += "." + sentinel_id(*signature, *sentinel);
  return seed == 0 ? id : fmt::format("{}.seed{}", id, seed);
}

CaseSpec parse_case_id(std::string_view id, const SignaturePtr& own) {
  try {
    return read_id(trim(id), own);
  } catch (const Error& error) {
    refuse(error.code(), "'{}' is not a case's id{}: {}", id,
           own && own->has_dimensions ? "" : ", such as mul.float16.513.contiguous.hard0",
           error.what());
  }
}

}  // namespace exactops::verify
