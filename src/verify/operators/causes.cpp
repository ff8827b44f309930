#include "verify/operators/causes.hpp"

#include <initializer_list>

#include "core/parse.hpp"
#include "core/text.hpp"

namespace exactops::verify {
namespace {

using enum Fault;
using enum Cause::Kind;

// At most one fault from each list, and at least one in all.
std::vector<Faults> any_of_each(std::initializer_list<Fault> first,
                                std::initializer_list<Fault> second = {}) {
  std::vector<Faults> variants;
  for (const Fault a : first) variants.push_back(faults_of(a));
  for (const Fault b : second) {
    variants.push_back(faults_of(b));
    for (const Fault a : first) variants.push_back(faults_of(a, b));
  }
  return variants;
}

// Each of the variants by itself, and then with each one of the refinements.
std::vector<Faults> each_refined(std::initializer_list<Faults> variants,
                                 std::initializer_list<Fault> refinements) {
  std::vector<Faults> all(variants);
  for (const Fault refinement : refinements) {
    for (const Faults variant : variants) all.push_back(variant | faults_of(refinement));
  }
  return all;
}

std::vector<Faults> half_width_variants() {
  constexpr Faults both = faults_of(half_width_operands, half_width_result);
  std::vector<Faults> variants =
      each_refined({both, both | faults_of(half_width_steps), faults_of(half_width_result),
                    faults_of(half_width_operands)},
                   {other_half_width_type});
  variants.push_back(both | faults_of(half_width_clamps));
  return variants;
}

std::vector<Cause> make_causes() {
  return {
      {"flush-subnormals", rounding,
       "Subnormal inputs or results became zero. Look for a flush-to-zero or fast-math flag, or an "
       "instruction without subnormals.",
       "subnormal inputs and results",
       any_of_each({flush_stored_inputs, flush_operands},
                   {flush_stored_result, flush_before_cast, flush_steps, flush_steps_x86,
                    flush_steps_arm})},
      {"fused-multiply-add", rounding,
       "A product was fused with its add. Round it first: switch contraction off, or avoid the "
       "multiply-add instruction.",
       "float32 or complex64 values that use all their bits",
       any_of_each({fuse_left_of_first_sum, fuse_right_of_first_sum},
                   {fuse_left_of_second_sum, fuse_right_of_second_sum})},
      {"reciprocal-multiply", rounding,
       "dy was multiplied by 1 / g. Divide dy by g, and check that no flag turns the divide into a "
       "reciprocal.",
       "many values that use all their bits", any_of_each({reciprocal})},
      {"narrow-intermediates", rounding,
       "Each step was rounded to the 16-bit type. Widen the inputs to float32, and narrow once, at "
       "the end.",
       "values that use all their bits, or whose square overflows 16 bits",
       any_of_each({narrow_steps_by_cast, narrow_steps_natively})},
      {"truncating-cast", rounding,
       "The cast to 16 bits rounded toward zero. Look for a shift or a mask where a cast to "
       "nearest even belongs.",
       "inexact results that are not ties",
       each_refined({faults_of(truncate)}, {truncate_to_infinity})},
      {"ties-away-cast", rounding,
       "The cast to 16 bits rounded ties away from zero. Look for an added half, or a cast mode "
       "other than nearest even.",
       "results halfway between two 16-bit values", any_of_each({ties_away})},
      {"saturating-cast",
       rounding,
       "The result stopped at the largest finite value, and a cast to 16 bits may have made a NaN "
       "zero. Switch saturation off, so that overflow gives infinity.",
       "results that overflow, and infinities",
       {faults_of(clamp_finite), faults_of(clamp_finite, clamp_infinite),
        faults_of(clamp_finite, clamp_infinite, nan_to_zero), faults_of(clamp_float32),
        faults_of(clamp_float32, clamp_infinite)}},
      {"saturating-integer", rounding,
       "The product was clamped to the type's range. Keep its low bits, with a wrapping multiply "
       "or cast.",
       "products that overflow", any_of_each({clamp_integer})},
      {"ascend-float64", rounding,
       "Doubles were multiplied as the Ascend 950's routine does, which rounds ties away and drops "
       "the sign of zero. If that is intended, select its rule: float64=\"kernel\" in Python, "
       "--float64 kernel for the command, or Float64Rule::kernel in C++.",
       "ties, and a negative value times zero", any_of_each({ascend_float64})},
      {"ieee-float64", rounding,
       "Doubles were multiplied as IEEE 754 says, but the Ascend 950's rule was selected. If "
       "IEEE's "
       "is intended, select the default: float64=\"ieee\" in Python, --float64 ieee for the "
       "command, or Float64Rule::ieee in C++.",
       "ties, and a negative value times zero", any_of_each({ieee_float64})},
      {"swapped-operands", misreading, "y and dy were exchanged. The forward input comes first.",
       "y different from dy", any_of_each({swap_operands})},
      {"chunked-sections", misreading,
       "The sections were laid out in three blocks. Interleave them: column d comes from plane d "
       "mod 3, within that plane's bound.",
       "sections of 2 or more, and planes that differ everywhere",
       any_of_each({blocks_then_time, blocks_then_width, blocks_repeating}), "wrong-plane"},
      {"ignored-section-bounds", misreading,
       "The planes were interleaved across the whole row. From column 3 * sections[p] on, plane p "
       "gives way to plane 0.",
       "rows longer than three times a section", any_of_each({unbounded_sections}), "wrong-plane"},
      {"diagonal-only", misreading,
       "The ones were written, and the zeros were not. Clear the output first, or check against "
       "eye-diagonal.",
       "an output that is not zero beforehand", any_of_each({diagonal_only}), "unwritten"},
      {"wide-intermediates",
       rounding,
       "The steps were computed in float64. Look for a double constant or variable: each step must "
       "round to float32.",
       "many values that use all their bits",
       {faults_of(wide_steps), faults_of(wide_steps, wide_cast)}},
      {"narrowed-operand", rounding,
       "An operand was cast to a 16-bit dtype, such as another operand's. Widen all to float32 "
       "instead.",
       "values that the narrower dtype cannot hold",
       each_refined({faults_of(narrow_to_first_dtype), faults_of(narrow_to_second_dtype)},
                    {narrow_mixed_result, only_input_0, only_input_1, only_input_2, only_input_3})},
      {"integer-through-float", rounding,
       "The integers went through floats, which lose the low bits of large products and make 1 / 0 "
       "infinite. Use integer arithmetic.",
       "products above the float's precision, and a zero to invert",
       each_refined(
           {faults_of(through_float32), faults_of(through_float64), faults_of(through_float16)},
           {float_clamps, float_gives_lowest})},
      {"narrowed-result", rounding,
       "The result was rounded to a 16-bit dtype, such as an operand's. Keep it in float32.",
       "results that the narrower dtype cannot hold",
       any_of_each({narrow_result_to_first_dtype, narrow_result_to_second_dtype})},
      {"recovered-infinities", rounding,
       "A complex product that is NaN in both parts was made infinite, as C's and C++'s complex "
       "types do. Write out the four products and the two sums.",
       "complex operands with an infinite part", any_of_each({recover_infinities})},
      {"narrow-arithmetic", rounding,
       "The work was done in a type of half the width. Look for a narrow variable or intrinsic, or "
       "a runtime that lowers the precision by default.",
       "values that need the dtype's whole width", half_width_variants()},
      {"lost-zero-sign", rounding,
       "-0 became +0. Look for an added zero, a sum of masked terms, or a fast-math flag.",
       "a negative zero, and a negative result that underflows",
       any_of_each({lose_zero_sign, lose_exact_zero_sign})},
      {"zero-shortcut", rounding,
       "A zero operand gave zero without a multiply, though zero times an infinity or a NaN is "
       "NaN. "
       "Look for a test for zero, or for a compiler that folds x * 0.",
       "zero times an infinity, beside other NaNs",
       each_refined({faults_of(shortcut_on_first, shortcut_on_second),
                     faults_of(shortcut_on_second), faults_of(shortcut_on_first)},
                    {shortcut_only_for_nan, shortcut_gives_operand, shortcut_gives_signs})},
      {"quieted-nan",
       rounding,
       "A copy changed a NaN's bits. Move the elements as integers, with no conversion and no "
       "arithmetic.",
       "signalling NaNs, and NaNs with a payload",
       {faults_of(quiet_nan), faults_of(quiet_nan, nan_loses_payload),
        faults_of(quiet_nan, nan_loses_payload, nan_loses_sign),
        faults_of(quiet_nan, nan_sets_payload, nan_loses_sign)}},
      {"approximate-divide", rounding,
       "The divide used an estimate of the reciprocal, refined or not. Use a true division, and "
       "check that no fast-math flag replaces it.",
       "many values that use all their bits, with zeros and infinities",
       any_of_each({approximate_divide})},
      {"unwritten", structural,
       "Look at how the work is divided: a count that rounds down, or a partial tile left out."},
      {"out-of-bounds-write", structural,
       "Look for a store that is rounded up to a whole block, or that lacks a mask."},
      {"input-modified", structural,
       "Look for an input that is used as scratch space, or a store through the wrong pointer."},
      {"misplaced", structural,
       "Look at a tile's offset, an address that is aligned down, a buffer that is read before it "
       "is filled, or an index type that is too narrow."},
      {"wrong-strides", structural,
       "Look for exchanged axes, or for strides that are computed from the shape."},
      {"wrong-plane", structural,
       "Column d comes from plane d mod 3 while d < 3 * sections[d mod 3], and otherwise from "
       "plane 0."},
      {"out-of-bounds-read", structural,
       "Look for a load that is rounded up to a whole block, or that lacks a mask."},
      {"output-read", structural,
       "Look for a sum into the output, or a masked store that reads the output first."},
      {"ignored-offset", structural,
       "Pass the address of the view's first element, and not that of its storage."},
      {"nondeterministic", structural,
       "Look for a race, a missing barrier, or scratch memory that is read before it is written."},
      {"depends-on-earlier-calls", structural,
       "Look for a plan that is cached under too short a key, or scratch memory that is not "
       "reset."},
      {"crash", structural, "Run that case alone under a debugger or a sanitizer."},
      {"timeout", structural,
       "Look for a loop whose bound is never reached, or a barrier that some thread misses."},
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

CauseSet parse_allowed(const std::vector<std::string>& ids) {
  CauseSet causes;
  for (const std::string& id : ids) {
    causes.push_back(&find_cause(id));
    if (causes.back()->kind != structural) continue;
    refuse(ErrorCode::argument,
           "the cause '{}' cannot be allowed: it puts data in the wrong place, and is no other "
           "way to compute a result",
           id);
  }
  return causes;
}

Faults all_faults(const CauseSet& causes) {
  Faults faults;
  for (const Cause* cause : causes) {
    for (const Faults variant : cause->variants) faults |= variant;
  }
  return faults;
}

std::vector<std::string> ids_of(const CauseSet& causes) {
  std::vector<std::string> ids;
  for (const Cause* cause : causes) ids.emplace_back(cause->id);
  return ids;
}

}  // namespace exactops::verify
