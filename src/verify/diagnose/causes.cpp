#include "verify/diagnose/causes.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"

namespace exactops::verify {
namespace {

using detail::Rounding;

template <auto Member, auto Value>
void set(Faults& faults) {
  faults.*Member = Value;
}

template <Operator Op>
bool is(const FaultModel& model) {
  return model.operation.op == Op;
}

bool computes_floats(const FaultModel& model) {
  return ElementType(model.result).is_float() &&
         (is<Operator::mul>(model) || is<Operator::inv>(model) || is<Operator::atan_grad>(model));
}

bool has_several_steps(const FaultModel& model) {
  return is<Operator::atan_grad>(model) ||
         (is<Operator::mul>(model) && info(model.result).parts == 2);
}

bool casts(const FaultModel& model) {
  return computes_floats(model) && info(model.result).part_size == 2;
}

// Every pair of values of two members, up to the given last ones, but for both at their defaults.
template <class A, class B>
std::vector<Variant> every_pair(A Faults::*first, A last_first, B Faults::*second, B last_second) {
  std::vector<Variant> variants;
  for (int a = 0; a <= static_cast<int>(last_first); ++a) {
    for (int b = a == 0 ? 1 : 0; b <= static_cast<int>(last_second); ++b) {
      variants.emplace_back([=](Faults& faults) {
        faults.*first = static_cast<A>(a);
        faults.*second = static_cast<B>(b);
      });
    }
  }
  return variants;
}

std::vector<Cause> make_causes() {
  using F = Faults;
  return {
      {"flush-subnormals",
       "Subnormal inputs or results became zero. Look for a flush-to-zero or fast-math flag, or an "
       "instruction without subnormals.",
       "subnormal inputs and results", computes_floats,
       every_pair(&F::flush_in, F::FlushIn::operands, &F::flush_out, F::FlushOut::steps_arm)},
      {"fused-multiply-add",
       "A product was fused with its add. Round it first: switch contraction off, or avoid the "
       "multiply-add instruction.",
       "float32 or complex64 values that use all their bits", has_several_steps,
       every_pair(&F::fused_real, F::Fused::second, &F::fused_imag, F::Fused::second)},
      {"reciprocal-multiply",
       "dy was multiplied by 1 / g. Divide dy by g, and check that no flag turns the divide into a "
       "reciprocal.",
       "many values that use all their bits",
       is<Operator::atan_grad>,
       {set<&F::reciprocal, true>}},
      {"narrow-intermediates",
       "Each step was rounded to the 16-bit type. Widen the inputs to float32, and narrow once, at "
       "the end.",
       "values that use all their bits, or whose square overflows 16 bits",
       [](const FaultModel& model) { return has_several_steps(model) && casts(model); },
       {set<&F::narrowed, F::Narrowed::by_cast>, set<&F::narrowed, F::Narrowed::natively>}},
      {"truncating-cast",
       "The cast to 16 bits rounded toward zero. Look for a shift or a mask where a cast to "
       "nearest "
       "even belongs.",
       "inexact results that are not ties",
       casts,
       {set<&F::cast_rounding, Rounding::toward_zero>,
        [](Faults& faults) {
          faults.cast_rounding = Rounding::toward_zero;
          faults.overflow = F::Overflow::infinity;
        }}},
      {"ties-away-cast",
       "The cast to 16 bits rounded ties away from zero. Look for an added half, or a cast mode "
       "other than nearest even.",
       "results halfway between two 16-bit values",
       casts,
       {set<&F::cast_rounding, Rounding::nearest_away>}},
      {"saturating-cast",
       "The cast to 16 bits stopped at the largest finite value. Switch saturation off, so that "
       "overflow gives infinity.",
       "results that overflow 16 bits, and infinities",
       casts,
       {set<&F::overflow, F::Overflow::clamp_finite>, set<&F::overflow, F::Overflow::clamp_all>}},
      {"saturating-integer",
       "The product was clamped to the type's range. Keep its low bits, with a wrapping multiply "
       "or "
       "cast.",
       "products that overflow",
       [](const FaultModel& model) { return is<Operator::mul>(model) && !computes_floats(model); },
       {set<&F::saturating_integer, true>}},
      {"ieee-float64",
       "Doubles were multiplied by the other float64 rule. The kernel's rounds ties away and drops "
       "the sign of zero, and IEEE's does not; --float64 picks one.",
       "ties, and a negative value times zero",
       [](const FaultModel& model) {
         return is<Operator::mul>(model) && model.result == DType::float64;
       },
       {set<&F::other_float64_rule, true>}},
      {"swapped-operands",
       "y and dy were exchanged. The forward input comes first.",
       "y different from dy",
       is<Operator::atan_grad>,
       {set<&F::swapped, true>}},
      {"chunked-sections",
       "The sections were laid out in three blocks. Interleave them: column d comes from plane d "
       "mod "
       "3, within that plane's bound.",
       "sections of 2 or more, and planes that differ everywhere",
       is<Operator::interleaved_mrope>,
       {set<&F::chunked, F::Chunked::then_time>, set<&F::chunked, F::Chunked::then_width>,
        set<&F::chunked, F::Chunked::repeating>}},
      {"ignored-section-bounds",
       "The planes were interleaved across the whole row. From column 3 * sections[p] on, plane p "
       "gives way to plane 0.",
       "rows longer than three times a section",
       is<Operator::interleaved_mrope>,
       {set<&F::unbounded_sections, true>}},
      {"diagonal-only",
       "The ones were written, and the zeros were not. Clear the output first, or check against "
       "eye-diagonal.",
       "an output that is not zero beforehand",
       is<Operator::eye>,
       {set<&F::diagonal_only, true>}},
  };
}

}  // namespace

const std::vector<Cause>& all_causes() {
  static const std::vector<Cause> causes = make_causes();
  return causes;
}

const Cause& find_cause(std::string_view id) {
  for (const Cause& cause : all_causes()) {
    if (name_key(cause.id) == name_key(id)) return cause;
  }
  refuse(ErrorCode::argument, "unknown cause '{}'; accepted are {}", id,
         join(all_causes(), [](const Cause& cause) { return cause.id; }));
}

std::vector<Faults> combine_variants(const CauseSet& causes) {
  std::vector<Faults> combined{Faults{}};
  for (const Cause* cause : causes) {
    std::vector<Faults> extended;
    for (const Faults& faults : combined) {
      for (const Variant& form : cause->variants) form(extended.emplace_back(faults));
    }
    combined = std::move(extended);
  }
  return combined;
}

}  // namespace exactops::verify
