// Every threshold of the diagnosis and the sweep, each with its reason. The first half serves one
// output's causes, and the second a sweep's cases, experiments and findings. compare/ lies below
// this layer, so it keeps the few that describe an output's errors, with `enough_bits` itself.
//
// None of them decides whether an output passes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "verify/compare/thresholds.hpp"

namespace exactops::verify::threshold {

// ---- Enough evidence
//
// A cause needs `enough_bits`, after the bits that it took to choose its parameters. That one
// figure serves unwritten, wrong-strides and wrong-plane. A search that takes the best of several
// tests needs `enough_bits_for_several_tests`. Only misplaced has a figure of its own:

// It fits a new distance to each run and adds up only the lucky fits, so it needs twice as much.
inline constexpr double enough_bits_for_misplaced = 2 * enough_bits;
// A finding with less than this many times the evidence that it needs is called thin.
inline constexpr double firm_factor = 2;
// Evidence is no longer added up beyond this, which saves time and changes no decision.
inline constexpr double ample_bits = 64;

// ---- What one predicted value is worth

// However many bits a value has, a bug can repeat it. So no single element is firm evidence of a
// distance or of a plane.
inline constexpr double most_bits_of_a_value = 20;
// Zero, the largest finite value, infinity and NaN turn up in any hard data, and so does a bool.
inline constexpr int bits_of_a_special_value = 2;
inline constexpr int bits_of_a_bool = 1;
// Beside its significant bits, a number has a sign and an order of magnitude. A float with few
// significant bits gets more for its exponent, which is then most of what sets it apart.
inline constexpr int bits_of_sign_and_scale = 3;
inline constexpr int bits_of_a_short_floats_scale = 5;
// Other rounding of the steps moves a result this far, so such a value does not tell of its origin.
inline constexpr std::uint64_t rounding_ulps = 2;
// Under a tolerance, a value from elsewhere may carry the kernel's rounding errors as well.
inline constexpr std::uint64_t noise_ulps = 2 * rounding_ulps;

// ---- Numeric causes

// A replay is exact, so its evidence is counted in elements. Any small error in a step moves much
// the same few results by 1 ULP, so errors of that size need `enough_elements`. Larger ones need:
inline constexpr std::int64_t enough_large_errors = 3;
// For a cause that acts on a part only. Fewer elements do not outline a part.
inline constexpr std::int64_t enough_hits_for_a_part = 4;
// Each guess costs a pass over the output, and one that ranks lower than this is hardly ever right.
inline constexpr int most_guesses_tried = 4;
// In a larger output that passes, replaying the right elements would be most of the check's time.
inline constexpr std::int64_t largest_passing_output_replayed = 1 << 20;
// "The nearest" cause must give this share of at least so many sampled wrong elements. And the
// right elements that it would get wrong must be few beside the wrong ones.
inline constexpr Share nearest_explains{9, 10};
inline constexpr std::size_t nearest_sample = 20;
inline constexpr double nearest_most_refuted_share = 0.25;
// A vector loop leaves at most this many elements to its scalar tail: 64 bytes of int8.
inline constexpr std::int64_t longest_scalar_tail = 64;
// A tolerance above this is no longer a matter of rounding, and is not offered.
inline constexpr std::uint64_t most_ulps_offered = 16;
// More would bury the right value among them.
inline constexpr std::size_t most_allowed_values_shown = 2;

// ---- approximate-divide

// The widest estimate in hardware, AVX-512's, has 17 significant bits.
inline constexpr int widest_estimate_bits = 17;
// Up to this error, rounding still decides which results are wrong. Beyond it, the estimate's does.
inline constexpr std::uint64_t refined_estimate_ulps = 8;
// An estimate is wrong for more of its operands than this. A fault on ties alone is not.
inline constexpr Share estimate_wrong_share{1, 128};
// An estimate's error is the same at every exponent, except where a refining step underflows.
inline constexpr Share estimate_repeats_share{9, 10};
// An estimate is nearly right for some operands, and a wrong constant factor for none. So its
// smallest relative error is below this share of its largest.
inline constexpr double estimate_error_spread = 0.25;

// ---- Runs and regions

// Enough to find a period and a typical length in, and few enough to sort at no cost.
inline constexpr std::int64_t most_runs_kept = 4096;
// Elements that are right by chance hide at most so many positions of a run's edge.
inline constexpr std::int64_t most_edge_blur = 8;
// The hits and the misses from which a repeating window is fitted. Misses are the commoner.
inline constexpr std::int64_t most_hits_kept = 1024;
inline constexpr std::int64_t most_misses_kept = 8 * most_hits_kept;
// Shorter periods are found as an even spacing of the hits. Longer ones are no tile's or row's.
inline constexpr std::int64_t shortest_period = 4;
inline constexpr std::int64_t longest_period = 4096;
// A window is a tile's or a row's tail, so it takes at most this share of its period.
inline constexpr double widest_window_share = 0.5;
// It has three parameters, each of which takes log2(period) bits to choose.
inline constexpr double window_parameters = 3;
// With this much from the runs alone, the slow search for a window is skipped.
inline constexpr double bits_without_a_window = ample_bits / 2;
// What each hit is worth if nothing refutes the cause: another fault gives the same 1 time in 4.
inline constexpr double bits_of_an_unrefuted_hit = 2;
// The test of runs applies only to clearly fewer runs than chance would give.
inline constexpr double most_runs_against_chance = 0.75;
// The gaps between runs that must be equal for a report to give the period, and for it to be
// evidence.
inline constexpr Share gaps_to_state_a_period{1, 2};
inline constexpr Share gaps_to_prove_a_period{3, 4};
// Runs are "about" as long as their median if the middle half lies within this share of it.
inline constexpr double alike_length_share = 0.25;

// ---- unwritten

// A marker such as A5A5A5A5 is no result. It is firm evidence by itself if the output is known to
// have held it, and just enough if that is assumed.
inline constexpr double bits_of_a_known_marker = 24;
inline constexpr double bits_of_an_assumed_marker = enough_bits + 1;
// A prefill value that is worth no more than this is a common result too, and counts for nothing.
inline constexpr double bits_of_a_common_value = 4;
// Added once where the wrong values are the prefill or zero, of all that they could have been.
inline constexpr double bits_of_matching_the_fill = 4;
// Taken off where the fill is guessed from the wrong values themselves.
inline constexpr double bits_to_choose_a_fill = 8;

// ---- misplaced

// Every distance up to this is tried. It covers the largest tile, and a 16-bit index that wraps.
inline constexpr std::int64_t farthest_distance = 1 << 17;
// A source within this many elements of the tensor's start is tried from any distance.
inline constexpr std::int64_t near_the_start = 64;
// The widths of an index that may wrap. Narrower ones are among the first distances tried anyway.
inline constexpr std::int64_t narrowest_index_bits = 7;
inline constexpr std::int64_t widest_index_bits = 47;
// What it takes to choose a distance: one that was just used; a wrapped index; and, beside the bits
// of any other distance, its sign and its source. A source near the start costs that once more.
inline constexpr double bits_to_reuse_a_distance = 1;
inline constexpr double bits_to_choose_an_index = 8;
inline constexpr double bits_to_choose_sign_and_source = 2;
// Rows that are aligned down to 32 bytes cycle through 8 distances in float32.
inline constexpr std::size_t recent_distances = 8;
// A run that has not convinced within so many elements is of data that tells nothing.
inline constexpr std::int64_t longest_trial_run = 512;
// With this much the cause is beyond doubt. A run that is too short to be evidence is then accepted
// down to `trusted_margin`, and the search for a better distance ends early.
inline constexpr double established_bits = 3 * enough_bits_for_misplaced;
inline constexpr double trusted_margin = -8;
inline constexpr double good_margin_once_established = 4;
inline constexpr std::int64_t distances_once_established = 64;
// Data from outside the tensor is unknown. Of so many probes into it, so many must be wrong.
inline constexpr int probes_outside = 8;
inline constexpr int wrong_probes_outside = 3;
// A short run can fit several sources, so a source is named only if it has this share of the runs.
inline constexpr Share runs_to_name_a_source{1, 8};
// Runs shorter than this on average, from more distances than an exchange has, are a shuffle.
inline constexpr std::int64_t shortest_mean_run = 2;
inline constexpr std::size_t distances_of_an_exchange = 2;
// The budget of element comparisons, which keeps the time linear in the output's size: a base, an
// amount for each element up to a cap, and one for every few elements beyond that.
inline constexpr std::int64_t base_tries = 4096;
inline constexpr std::int64_t tries_per_element = 64;
inline constexpr std::int64_t most_tries = 1 << 22;
inline constexpr std::int64_t elements_per_extra_try = 8;
// A run that has been found adds to the budget, one try for so many of its elements.
inline constexpr std::int64_t run_elements_per_try = 2;
// Fitting a run takes about as long as comparing 100 elements does. After so many runs, only a
// sample of the remaining wrong elements is fitted, and the report says so.
inline constexpr std::int64_t most_runs_fitted = 1 << 15;
// From this length on, running the operator on a block is faster than replaying each element.
inline constexpr std::int64_t shortest_block = 256;

// ---- wrong-strides

// What it takes to choose: the tensor; a stride that kernels often use by mistake; any other
// stride; and one of the mistakes that two inputs can share.
inline constexpr double bits_to_choose_a_tensor = 2;
inline constexpr double bits_to_choose_a_likely_stride = 2;
inline constexpr double bits_to_choose_any_stride = 12;
inline constexpr double bits_to_choose_a_shared_mistake = 5;
// The strides that are tried: all that those bits can choose from, and those near the right one.
inline constexpr std::int64_t largest_stride = 1 << static_cast<int>(bits_to_choose_any_stride);
inline constexpr std::int64_t near_the_right_stride = 256;
// With two rows, any displacement of the second looks like a stride. The same holds for two ones of
// a diagonal.
inline constexpr std::int64_t steps_to_fit_any_stride = 3;
// The elements on which a stride is tried, before the whole output is.
inline constexpr std::int64_t stride_probes = 48;
// A walk that leaves the known memory cannot be refuted there, so this share must stay inside.
inline constexpr Share walk_inside_memory{1, 4};
// These keep the search short on data that fits many strides, such as a constant.
inline constexpr int most_strides_tried = 1 << 16;
inline constexpr int most_walks_confirmed = 8;

// ---- wrong-plane and diagonal-only

// One value may be in another plane by accident, so a firm finding needs more than one.
inline constexpr double firm_bits_for_a_plane = most_bits_of_a_value + 4;
// Wrong bounds mix up at most four pairs of planes. With more, a list of columns says little.
inline constexpr std::size_t most_plane_pairs_listed = 4;
// Without a prefill, the elements off the diagonal must look like leftovers: this share is neither
// zero nor one, and no longer stretch than this is zero, which would mean that it was cleared.
inline constexpr Share leftovers_off_the_diagonal{3, 4};
inline constexpr std::int64_t longest_leftover_zeros = 16;

// ---- A sweep's calls beyond its cases

// Experiments and shrinking together get a quarter as many calls as the cases took, or this many.
inline constexpr std::int64_t least_extra_calls = 40;
inline constexpr std::int64_t cases_per_extra_call = 4;
// Shrinking may take one in so many of them.
inline constexpr std::int64_t shrinking_share = 3;
// A case that passed is called again to see whether the kernel still works. It should be quick.
inline constexpr std::int64_t largest_control_case = 1 << 14;
// A control must fail so often in a row before the kernel counts as broken for good. A race that
// strikes one call in two does that once in 32 times.
inline constexpr int control_failures_in_a_row = 5;
// Each new error message is followed by a control, for up to so many messages.
inline constexpr std::size_t most_controlled_messages = 4;
// A finding's experiments use up to so many of its cases, each with other symptoms.
inline constexpr std::size_t cases_to_experiment_on = 3;
// A cause that only a call can confirm is confirmed in so many cases at most. More would take a
// slow kernel's time, and tell the reader nothing new.
inline constexpr std::size_t cases_to_confirm_by_calls = 8;
// A sequence of calls must give the same outputs so many times to rule out a race.
inline constexpr int rounds_against_a_race = 3;
// No experiment makes a case larger than this.
inline constexpr std::int64_t largest_experiment = 1 << 18;
// How often a failed case is called again. Once a race is known, every other finding must survive
// more calls.
inline constexpr int repeats = 3;
inline constexpr int repeats_beside_a_race = 6;

// ---- A sweep's memory

// The outputs of failed cases are kept for diagnosis, in so many bytes. One output may take this
// share of what is left, so that large ones cannot crowd out the rest.
inline constexpr std::size_t recording_bytes = std::size_t{1} << 28;
inline constexpr std::size_t recording_share = 16;
// Every failed case keeps so many characters of its error message. One case keeps the whole.
inline constexpr std::size_t error_excerpt = 240;

// ---- Causes across a sweep

// The search for a cause runs on so many failures, shared among the dtypes. Each gets between the
// least and the most.
inline constexpr std::size_t searched_failures = 768;
inline constexpr std::size_t least_searched_failures = 24;
inline constexpr std::size_t most_searched_failures = 96;
// A fault of position is fitted to further failures until they add up to so many elements.
inline constexpr std::int64_t fitted_elements = std::int64_t{1} << 22;
// What fitting costs on the smallest output, in elements.
inline constexpr std::int64_t fitting_overhead = 1 << 10;
// From this size on, hard data holds every edge and every trigger input.
inline constexpr std::int64_t revealing_elements = 256;
// The best example of a finding has room for a tiling to repeat.
inline constexpr std::int64_t large_output_elements = 5000;
// With fewer wrong elements, a case can fit a cause by chance.
inline constexpr std::int64_t telling_wrong_elements = 8;
// A cause that only such cases show needs so many wrong elements in all.
inline constexpr std::int64_t pooled_wrong_elements = 12;
// A cause is refuted if it gives wrong values in outputs that it does not explain. Those may be up
// to this share of all that it gives, since a second bug can spoil an output.
inline constexpr double refuting_share = 0.25;
// A fault of position must fit this share of the far-off failures in cases of its kind. With less,
// it fits only by a coincidence of some shapes, as a transpose does on square ones.
inline constexpr double least_share_of_position = 0.25;
// A special case, such as `diagonal-only`, must explain nearly all that its general cause does.
inline constexpr double refuting_share_of_special_case = 0.05;
// Sizes within so many doublings of each other count as one scale, when varied cases are picked.
inline constexpr unsigned doublings_in_a_scale = 3;
// No case counts for more wrong elements than this, so that one large output cannot decide alone.
inline constexpr std::int64_t most_counted_elements = 32;
// A user's operator may cancel digits, so that an honest kernel is much further off.
inline constexpr std::uint64_t loosest_ulps_for_references = 1 << 16;

}  // namespace exactops::verify::threshold
