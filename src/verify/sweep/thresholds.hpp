#pragma once

#include <cstddef>
#include <cstdint>

#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify::threshold {

// ---- The sizes of cases

// The largest tensor that a sweep takes. The gather's input needs 3 * 2^31 to pass 32-bit offsets.
inline constexpr std::int64_t most_sweep_elements = std::int64_t{1} << 33;
// Every case has at least one row, so a longer `multiple_of` would make each a very large one.
inline constexpr std::int64_t largest_multiple = 1 << 24;
// Up to this size a case costs little more than its guards do, so it may be tried in many ways.
inline constexpr std::int64_t cheap_case_elements = 1 << 14;
// Just above 2^16, so that a 16-bit offset shows in every layout.
inline constexpr std::int64_t most_laid_out_elements = 70000;
// A larger shape of ours gets one case only, which keeps a dtype's sweep under a second.
inline constexpr std::int64_t most_repeated_elements = 1 << 17;
// A larger shape of the caller's gets one case only. Its hard data holds every edge many times.
inline constexpr std::int64_t most_repeated_given_elements = 1 << 22;
// To hold an eye's far diagonal, shapes grow to the first size. Where that is too little, only the
// smallest that holds it is tried, up to the second size, or to any size under effort deep.
inline constexpr std::int64_t most_following_elements = 1 << 22;
inline constexpr std::int64_t most_elements_for_one_diagonal = 1 << 27;
// A sweep holds a very large case in this multiple of its tensors' own memory.
inline constexpr double very_large_case_overhead = 1.25;

// ---- Fitting a shape into a kernel's domain

// A row of up to so many elements becomes that many multiples. Rounded up, all would become one.
inline constexpr std::int64_t longest_scaled_row = 9;
// Rounding its rows up may make a shape this many times as large, before its longest axis is cut.
inline constexpr std::int64_t most_growth = 8;
// It may always grow to so many multiples, which leaves room for several axes,
inline constexpr std::int64_t multiples_in_a_small_case = 32;
// but not beyond the size of the largest standard cases.
inline constexpr std::int64_t most_grown_elements = 1 << 20;

// ---- The data of cases

// A space of inputs with up to so many bits is tried whole, in one case of modest size.
inline constexpr std::int64_t most_exhaustive_bits = 16;
// Under a small `max_elements`, at most so many cases share that space.
inline constexpr std::int64_t most_exhaustive_cases = 256;
// Besides every edge, a scalar operand takes so many trigger inputs, and so many drawn values.
inline constexpr std::size_t trigger_scalars = 16;
inline constexpr std::size_t drawn_scalars = 4;
// For each scalar, the values drawn to take its product to an end of the range.
inline constexpr int drawn_partners = 16;
// A caller's small shape gets more cases, until it has had this many hard elements and twice as
// many edges, or this many cases and twice as many. That makes up for the sizes that are left out.
inline constexpr std::int64_t hard_elements_per_given_shape = 4096;
inline constexpr std::int64_t most_hard_cases_per_given_shape = 16;
// A caller's shape gets every set of attributes, and one of ours the first and one other.
inline constexpr std::size_t attributes_per_given_shape = 6;
// Vector registers hold at least so many elements, so shorter runs are all tail.
inline constexpr std::int64_t shortest_vector = 8;
// A vector below this length has few places for edges, and gets so many cases of them.
inline constexpr std::int64_t short_vector_elements = 128;
inline constexpr std::int64_t edge_cases_per_short_vector = 6;
// Ordinary values are all alike, so a shape needs no more cases of them.
inline constexpr std::uint32_t most_ordinary_variants = 4;
// How often finite data goes through its ranges of values, before it gives up on a reference.
inline constexpr std::size_t rounds_of_finite_ranges = 4;

// ---- The layouts of cases

// One in so many of our cases gets each layout. There are many broadcasts, and they are much alike.
inline constexpr std::size_t listed_cases_per_laid_out = 2;
inline constexpr std::size_t drawn_cases_per_laid_out = 5;
inline constexpr std::size_t broadcasts_per_laid_out = 7;
// On a caller's shape, each tensor gets at least so many choices of a layout. That reaches both
// fences, each padding, and a usual and an unusual choice.
inline constexpr std::uint32_t least_choices_per_tensor = 3;
// Orders are counted over so many axes. Up to one fewer, which is 23 orders, all are tried.
inline constexpr std::size_t most_permuted_axes = 5;
// Each far row takes at least a page of memory, so only a short axis is spread out.
inline constexpr std::int64_t most_far_rows = 64;

// ---- Effort smoke

inline constexpr std::size_t most_smoke_cases = 40;
// Of the shapes that follow an eye's offset: one element of the diagonal, several, and a batch.
inline constexpr std::size_t most_following_smoke_cases = 3;

// ---- Shrinking

// Enough to bisect 2^16 sizes and confirm the boundary, and well within the 40 calls that a failing
// sweep may add.
inline constexpr std::int64_t shrinking_calls = 24;
// Bisecting a larger case would take more calls than that, and each takes seconds.
inline constexpr std::int64_t most_shrunk_elements = 1 << 24;
// A boundary must hold on so many other seeds, on each side. A fault on some values passes both
// tests at most once in 64 times.
inline constexpr int seeds_per_boundary_side = 3;
// A short case may pass only because it lacks the values that fail. So it must pass on this many
// elements of edges too, or on this many cases of them.
inline constexpr std::int64_t edge_elements_below_a_boundary = 256;
inline constexpr std::int64_t most_edge_cases_below_a_boundary = 12;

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
// An offset of about so many bytes is more than a kernel aligns an address down by, so a kernel
// that loses it has dropped the offset.
inline constexpr std::int64_t large_offset_bytes = 200;
// How often a failed case is called again. Once a race is known, every other finding must survive
// more calls.
inline constexpr int repeats = 3;
inline constexpr int repeats_beside_a_race = 6;

// ---- A sweep's memory

// The outputs of failed cases are kept for diagnosis, in so many bytes. One output may take this
// share of what is left, so that large ones cannot crowd out the rest.
inline constexpr std::size_t recording_bytes = std::size_t{1} << 28;
inline constexpr std::size_t recording_share = 16;
// From this size on, a case on ordinary data is made in place and never copied.
inline constexpr std::int64_t huge_elements = std::int64_t{1} << 27;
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
