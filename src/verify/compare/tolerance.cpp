#include "verify/compare/tolerance.hpp"

#include <array>
#include <cmath>

#include "core/parse.hpp"
#include "core/text.hpp"
#include "verify/base/element.hpp"

namespace exactops::verify {
namespace {

using Kind = Tolerance::Kind;

struct Spelling {
  Kind kind;
  std::string_view name;
  std::string_view arguments;
};

constexpr std::array<Spelling, 9> spellings{{
    {Kind::exact, "exact", ""},
    {Kind::bits, "bits", ""},
    {Kind::rounding, "rounding", "[:STEPS]"},
    {Kind::ulp, "ulp", ":N"},
    {Kind::divide_ulp, "divide-ulp", ":N"},
    {Kind::ascend950, "ascend950", ""},
    {Kind::close, "close", ":RTOL,ATOL"},
    {Kind::cann_relative, "cann-relative", ""},
    {Kind::cann_mixed, "cann-mixed", ""},
}};

const Spelling* find_spelling(std::string_view text) {
  const std::string key = name_key(text.substr(0, text.find(':')));
  for (const Spelling& each : spellings) {
    if (name_key(each.name) == key) return &each;
  }
  return nullptr;
}

bool read_arguments(Tolerance& tolerance, std::string_view arguments) {
  if (tolerance.kind != Kind::close) {
    const auto ulps = parse_number<std::uint64_t>(arguments);
    tolerance.ulps = ulps.value_or(0);
    return ulps.has_value();
  }
  const auto pieces = split(arguments, ",");
  tolerance.relative = parse_number<double>(pieces.front()).value_or(-1);
  tolerance.absolute = parse_number<double>(pieces.back()).value_or(-1);
  const auto is_tolerance = [](double value) { return std::isfinite(value) && value >= 0; };
  return pieces.size() == 2 && is_tolerance(tolerance.relative) && is_tolerance(tolerance.absolute);
}

Steps parse_steps(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return Steps::float32;
  const auto* const name =
      std::find(step_names.begin(), step_names.end(), name_key(text.substr(colon + 1)));
  if (name != step_names.end()) return static_cast<Steps>(name - step_names.begin());
  refuse(ErrorCode::argument,
         "the tolerance '{}' is malformed; write rounding, or for a kernel whose steps round to a "
         "narrower type than float32, rounding:float16, rounding:bfloat16 or rounding:tf32",
         text);
}

double cann_threshold(const Tolerance& tolerance, DType dtype) {
  if (dtype == DType::float16) return 0x1p-10;
  if (dtype == DType::bfloat16) return 0x1p-7;
  if (dtype == DType::float32) return 0x1p-13;
  if (!ElementType(dtype).is_float()) return 0;
  refuse(ErrorCode::dtype,
         "{}: CANN's standard gives no figures for {}, only for float16, bfloat16 and float32; use "
         "ulp:N or close:RTOL,ATOL",
         tolerance.text, name_of(dtype));
}

}  // namespace

std::optional<Kind> find_tolerance_kind(std::string_view text) {
  const Spelling* const spelling = find_spelling(text);
  return spelling != nullptr ? std::optional(spelling->kind) : std::nullopt;
}

Tolerance parse_tolerance(std::string_view text, DType dtype, bool has_inputs) {
  const std::size_t colon = text.find(':');
  const Spelling* const spelling = find_spelling(text);
  if (spelling == nullptr) {
    refuse(ErrorCode::argument, "unknown tolerance '{}'; accepted are {}", text,
           join(spellings, [](const Spelling& each) {
             return fmt::format("{}{}", each.name, each.arguments);
           }));
  }
  Tolerance tolerance{spelling->kind, lower_case(trim(text))};
  if (tolerance.kind == Kind::rounding) {
    tolerance.steps = parse_steps(text);
    if (has_inputs) return tolerance;
    refuse(ErrorCode::argument,
           "the tolerance '{}' finds each element's bound from the inputs and the reference, and "
           "compare has only the expected result; use check, or ulp:N or close:RTOL,ATOL",
           text);
  }
  const bool takes_arguments = !spelling->arguments.empty();
  if (takes_arguments != (colon != std::string_view::npos) ||
      (takes_arguments && !read_arguments(tolerance, text.substr(colon + 1)))) {
    refuse(ErrorCode::argument, "the tolerance '{}' is malformed; write {}{}{}", text,
           spelling->name, spelling->arguments,
           !takes_arguments ? ""
           : tolerance.kind == Kind::close
               ? ", with two numbers of 0 or more, as in close:1e-3,1e-5"
               : ", with a whole number of 0 or more");
  }
  if (!has_inputs && (tolerance.kind == Kind::divide_ulp || tolerance.kind == Kind::ascend950)) {
    refuse(ErrorCode::argument,
           "the tolerance '{}' needs the operator's inputs; use check, not compare", text);
  }
  if (tolerance.kind == Kind::ascend950) tolerance.ulps = 1;
  if (tolerance.kind == Kind::cann_relative || tolerance.kind == Kind::cann_mixed) {
    tolerance.relative = tolerance.absolute = cann_threshold(tolerance, dtype);
  }
  return tolerance;
}

}  // namespace exactops::verify
