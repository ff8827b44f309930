// The table of causes: one row for each.
#include <initializer_list>

#include "verify/causes/causes.hpp"
#include "verify/diagnose/arithmetic.hpp"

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
                                 const std::vector<Fault>& refinements) {
  std::vector<Faults> all(variants);
  for (const Fault refinement : refinements) {
    for (const Faults variant : variants) all.push_back(variant | faults_of(refinement));
  }
  return all;
}

std::vector<Faults> narrowed_operand_variants() {
  std::vector<Fault> refinements{narrow_mixed_result};
  for (std::size_t k = 0; k < most_arguments; ++k) refinements.push_back(only_input(k));
  return each_refined({faults_of(narrow_to_first_dtype), faults_of(narrow_to_second_dtype)},
                      refinements);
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
  const std::vector<std::string_view> misplacing{"unwritten", "ignored-offset", "wrong-strides",
                                                 "wrong-plane", "misplaced"};
  return {
      {.id = "flush-subnormals",
       .kind = arithmetic,
       .advice = "Subnormal inputs or results became zero. Look for a flush-to-zero or fast-math "
                 "flag, or an instruction without subnormals.",
       .predict = predict_by_fault_model,
       .shown_by = "subnormal inputs and results",
       .variants = any_of_each({flush_stored_inputs, flush_operands},
                               {flush_stored_result, flush_before_cast, flush_steps,
                                flush_steps_x86, flush_steps_arm})},
      {.id = "fused-multiply-add",
       .kind = arithmetic,
       .advice = "A product was fused with its add. Round it first: switch contraction off, or "
                 "avoid the multiply-add instruction.",
       .predict = predict_by_fault_model,
       .shown_by = "float32 or complex64 values that use all their bits",
       .variants = any_of_each({fuse_left_of_first_sum, fuse_right_of_first_sum},
                               {fuse_left_of_second_sum, fuse_right_of_second_sum})},
      {.id = "reciprocal-multiply",
       .kind = arithmetic,
       .advice = "dy was multiplied by 1 / g. Divide dy by g, and check that no flag turns the "
                 "divide into a reciprocal.",
       .predict = predict_by_fault_model,
       .shown_by = "many values that use all their bits",
       .variants = any_of_each({reciprocal})},
      {.id = "narrow-intermediates",
       .kind = arithmetic,
       .advice = "Each step was rounded to the 16-bit type. Widen the inputs to float32, and "
                 "narrow once, at the end.",
       .predict = predict_by_fault_model,
       .shown_by = "values that use all their bits, or whose square overflows 16 bits",
       .variants = any_of_each({narrow_steps_by_cast, narrow_steps_natively})},
      {.id = "truncating-cast",
       .kind = arithmetic,
       .advice = "The cast to 16 bits rounded toward zero. Look for a shift or a mask where a cast "
                 "to nearest even belongs.",
       .predict = predict_by_fault_model,
       .shown_by = "inexact results that are not ties",
       .variants = each_refined({faults_of(truncate)}, {truncate_to_infinity})},
      {.id = "ties-away-cast",
       .kind = arithmetic,
       .advice = "The cast to 16 bits rounded ties away from zero. Look for an added half, or a "
                 "cast mode other than nearest even.",
       .predict = predict_by_fault_model,
       .shown_by = "results halfway between two 16-bit values",
       .variants = any_of_each({ties_away})},
      // It comes before saturating-cast, which may give a zero for a NaN too, but is far rarer.
      {.id = "zero-shortcut",
       .kind = arithmetic,
       .advice = "A zero operand gave zero without a multiply, though zero times an infinity or a "
                 "NaN is NaN. Look for a test for zero, or for a compiler that folds x * 0.",
       .predict = predict_by_fault_model,
       .shown_by = "zero times an infinity, beside other NaNs",
       .variants =
           each_refined({faults_of(shortcut_on_first, shortcut_on_second),
                         faults_of(shortcut_on_second), faults_of(shortcut_on_first)},
                        {shortcut_only_for_nan, shortcut_gives_operand, shortcut_gives_signs})},
      {.id = "saturating-cast",
       .kind = arithmetic,
       .advice = "The result stopped at the largest finite value, and a cast to 16 bits may have "
                 "made a NaN zero. Switch saturation off, so that overflow gives infinity.",
       .predict = predict_by_fault_model,
       .shown_by = "results that overflow, and infinities",
       .variants = {faults_of(clamp_finite), faults_of(clamp_finite, clamp_infinite),
                    faults_of(clamp_finite, clamp_infinite, nan_to_zero), faults_of(clamp_float32),
                    faults_of(clamp_float32, clamp_infinite)}},
      {.id = "saturating-integer",
       .kind = arithmetic,
       .advice = "The product was clamped to the type's range. Keep its low bits, with a wrapping "
                 "multiply or cast.",
       .predict = predict_by_fault_model,
       .shown_by = "products that overflow",
       .variants = any_of_each({clamp_integer})},
      {.id = "ascend-float64",
       .kind = arithmetic,
       .advice =
           "Doubles were multiplied as the Ascend 950's routine does, which rounds ties away and "
           "drops the sign of zero. If that is intended, select its rule: float64=\"kernel\" in "
           "Python, --float64 kernel for the command, or Float64Rule::kernel in C++.",
       .predict = predict_by_fault_model,
       .shown_by = "ties, and a negative value times zero",
       .variants = any_of_each({ascend_float64})},
      {.id = "ieee-float64",
       .kind = arithmetic,
       .advice = "Doubles were multiplied as IEEE 754 says, but the Ascend 950's rule was "
                 "selected. If IEEE's is intended, select the default: float64=\"ieee\" in Python, "
                 "--float64 ieee for the command, or Float64Rule::ieee in C++.",
       .predict = predict_by_fault_model,
       .shown_by = "ties, and a negative value times zero",
       .variants = any_of_each({ieee_float64})},
      {.id = "swapped-operands",
       .kind = misreading,
       .advice = "y and dy were exchanged. The forward input comes first.",
       .predict = predict_by_fault_model,
       .shown_by = "y different from dy",
       .variants = any_of_each({swap_operands})},
      {.id = "chunked-sections",
       .kind = misreading,
       .advice = "The sections were laid out in three blocks. Interleave them: column d comes from "
                 "plane d mod 3, within that plane's bound.",
       .predict = predict_by_fault_model,
       .shown_by = "sections of 2 or more, and planes that differ everywhere",
       .variants = any_of_each({blocks_then_time, blocks_then_width, blocks_repeating}),
       .special_case_of = "wrong-plane"},
      {.id = "ignored-section-bounds",
       .kind = misreading,
       .advice = "The planes were interleaved across the whole row. From column 3 * sections[p] "
                 "on, plane p gives way to plane 0. On short rows, a bound that is one too high "
                 "gives the same.",
       .predict = predict_by_fault_model,
       .shown_by = "rows longer than three times a section",
       .variants = any_of_each({unbounded_sections}),
       .special_case_of = "wrong-plane"},
      {.id = "diagonal-only",
       .kind = misreading,
       .advice = "The ones were written, and the zeros were not. Clear the output first, or check "
                 "against eye-diagonal.",
       .predict = predict_diagonal_only,
       .shown_by = "an output that is not zero beforehand",
       .variants = any_of_each({diagonal_only}),
       .special_case_of = "unwritten"},
      {.id = "wide-intermediates",
       .kind = arithmetic,
       .advice = "The steps were computed in float64. Look for a double constant or variable: each "
                 "step must round to float32.",
       .predict = predict_by_fault_model,
       .shown_by = "many values that use all their bits",
       .variants = {faults_of(wide_steps), faults_of(wide_steps, wide_cast)}},
      {.id = "narrowed-operand",
       .kind = arithmetic,
       .advice = "An operand was cast to a 16-bit dtype, such as another operand's. Widen all to "
                 "float32 instead.",
       .predict = predict_by_fault_model,
       .shown_by = "values that the narrower dtype cannot hold",
       .variants = narrowed_operand_variants()},
      {.id = "integer-through-float",
       .kind = arithmetic,
       .advice = "The integers went through floats, which lose the low bits of large products and "
                 "make 1 / 0 infinite. Use integer arithmetic.",
       .predict = predict_by_fault_model,
       .shown_by = "products above the float's precision, and a zero to invert",
       .variants = each_refined(
           {faults_of(through_float32), faults_of(through_float64), faults_of(through_float16)},
           {float_clamps, float_gives_lowest})},
      {.id = "narrowed-result",
       .kind = arithmetic,
       .advice =
           "The result was rounded to a 16-bit dtype, such as an operand's. Keep it in float32.",
       .predict = predict_by_fault_model,
       .shown_by = "results that the narrower dtype cannot hold",
       .variants = any_of_each({narrow_result_to_first_dtype, narrow_result_to_second_dtype})},
      {.id = "recovered-infinities",
       .kind = arithmetic,
       .advice = "A complex product that is NaN in both parts was made infinite, as C's and C++'s "
                 "complex types do. Write out the four products and the two sums.",
       .predict = predict_by_fault_model,
       .shown_by = "complex operands with an infinite part",
       .variants = any_of_each({recover_infinities})},
      {.id = "narrow-arithmetic",
       .kind = arithmetic,
       .advice = "The work was done in a type of half the width. Look for a narrow variable or "
                 "intrinsic, or a runtime that lowers the precision by default.",
       .predict = predict_by_fault_model,
       .shown_by = "values that need the dtype's whole width",
       .variants = half_width_variants()},
      {.id = "lost-zero-sign",
       .kind = arithmetic,
       .advice =
           "-0 became +0. Look for an added zero, a sum of masked terms, or a fast-math flag.",
       .predict = predict_by_value,
       .shown_by = "a negative zero, and a negative result that underflows",
       .variants = any_of_each({lose_zero_sign, lose_exact_zero_sign})},
      {.id = "quieted-nan",
       .kind = arithmetic,
       .advice = "A copy changed a NaN's bits. Move the elements as integers, with no conversion "
                 "and no arithmetic.",
       .predict = predict_by_value,
       .shown_by = "signalling NaNs, and NaNs with a payload",
       .variants = {faults_of(quiet_nan), faults_of(quiet_nan, nan_loses_payload),
                    faults_of(quiet_nan, nan_loses_payload, nan_loses_sign),
                    faults_of(quiet_nan, nan_sets_payload, nan_loses_sign)}},
      {.id = "approximate-divide",
       .kind = arithmetic,
       .advice = "The divide used an estimate of the reciprocal, refined or not. Use a true "
                 "division, and check that no fast-math flag replaces it.",
       .predict = predict_approximate_divide,
       .shown_by = "many values that use all their bits, with zeros and infinities",
       .variants = any_of_each({approximate_divide})},
      {.id = "unwritten",
       .kind = other,
       .advice =
           "Look at how the work is divided: a count that rounds down, or a partial tile left out.",
       .predict = predict_unwritten},
      {.id = "ignored-offset",
       .kind = position,
       .advice = "Pass the address of the view's first element, and not that of its storage.",
       .predict = predict_ignored_offset,
       .experiment = try_larger_offset,
       .special_case_of = "misplaced"},
      {.id = "wrong-plane",
       .kind = position,
       .advice = "Column d comes from plane d mod 3 while d < 3 * sections[d mod 3], and otherwise "
                 "from plane 0.",
       .predict = predict_wrong_plane},
      {.id = "wrong-strides",
       .kind = position,
       .advice = "Look for exchanged axes, or for strides that are computed from the shape.",
       .predict = predict_wrong_strides},
      {.id = "misplaced",
       .kind = position,
       .advice = "Look at a tile's offset, an address that is aligned down, a buffer that is read "
                 "before it is filled, or an index type that is too narrow.",
       .predict = predict_misplaced},
      // Experiments are made in the order of this table. A race or a stale state would mislead
      // those that compare two calls, so this cause and the next are tried before them.
      {.id = "nondeterministic",
       .kind = unrepeatable,
       .advice = "Look for a race, a missing barrier, or scratch memory that is read before it is "
                 "written.",
       .experiment = repeat_the_call,
       .mimics = misplacing},
      {.id = "depends-on-earlier-calls",
       .kind = unrepeatable,
       .advice = "Look for a plan that is cached under too short a key, or scratch memory that is "
                 "not reset.",
       .experiment = try_other_order,
       .mimics = misplacing},
      // It mimics unwritten, since a sum into the output keeps the prefill where the result is
      // zero.
      {.id = "output-read",
       .kind = other,
       .advice = "Look for a sum into the output, or a masked store that reads the output first.",
       .experiment = try_other_prefill,
       .mimics = {"unwritten"}},
      {.id = "out-of-bounds-read",
       .kind = other,
       .advice = "Look for a load that is rounded up to a whole block, or that lacks a mask.",
       .experiment = try_other_guards},
      {.id = "overflow-in-step",
       .kind = other,
       .advice = "Look for an exponential without its maximum subtracted, or a sum or a product "
                 "that is held in too narrow a type.",
       .experiment = try_smaller_inputs},
      {.id = "ignored-scalar",
       .kind = other,
       .advice = "Look for a constant in its place, or an argument that is not passed on.",
       .experiment = try_other_scalars},
      // A kernel that reads the wrong elements also leaves out the right ones, so this comes first.
      {.id = "extra-dependence",
       .kind = other,
       .advice = "Look for a mask that is missing or shifted, an index along the wrong axis, or a "
                 "sum that is not reset between rows.",
       .experiment = change_needless_elements},
      {.id = "ignored-elements",
       .kind = other,
       .advice = "Look for a loop that ends early, a count of blocks that rounds down, a row "
                 "that is longer than the block, or stores to a repeated index that should add up.",
       .experiment = change_needed_elements},
      {.id = "out-of-bounds-write",
       .kind = other,
       .advice = "Look for a store that is rounded up to a whole block, or that lacks a mask."},
      {.id = "input-modified",
       .kind = other,
       .advice = "Look for an input that is used as scratch space, or a store through the wrong "
                 "pointer."},
      {.id = "crash",
       .kind = other,
       .advice = "Run that case alone under a debugger or a sanitizer."},
      {.id = "timeout",
       .kind = other,
       .advice =
           "Look for a loop whose bound is never reached, or a barrier that some thread misses."},
  };
}

}  // namespace

const std::vector<Cause>& all_causes() {
  static const std::vector<Cause> causes = make_causes();
  return causes;
}

}  // namespace exactops::verify
