#pragma once

#include <cstddef>
#include <cstdint>

#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify::threshold {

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
