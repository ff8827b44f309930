#include "verify/diagnose/symptoms.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "verify/diagnose/wrong_output.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

Symptoms::Symptoms(const Observation& failed)
    : dtypes(failed.spec.dtypes_text()),
      layout(failed.spec.layout),
      broadcasts(failed.spec.broadcasts()),
      output(failed.wrong_output()->name) {
  const Tally& wrong = failed.wrong_output()->wrong();
  const ElementType type(failed.wrong_output()->type.dtype);
  has_only_rounding_errors = is_rounding_error(type, wrong.worst_distance);
  holds_prefill = wrong.first->actual == prefill_for(type, wrong.first->expected);
}

std::vector<const Observation*> in_varied_order(std::vector<const Observation*> failures) {
  // From this size on, hard data holds every edge value.
  constexpr std::int64_t revealing_elements = 256;
  std::ranges::stable_sort(failures, {}, [](const Observation* failed) {
    const bool has_few_wrong = failed->wrong_output()->wrong().count < significant_count;
    // Edges that take turns repeat by position, so a fault on a value can look like one on a place.
    return std::tuple(failed->elements > largest_experiment, failed->spec.data == CaseData::cross,
                      has_few_wrong, failed->elements > largest_control,
                      failed->elements < revealing_elements);
  });
  // A failure waits behind those with its symptoms, and then behind those of its rank, scale and
  // kind of row.
  std::map<Symptoms, int> with_symptoms;
  std::map<std::tuple<Symptoms, std::size_t, int, RowKind>, int> of_kind;
  std::map<const Observation*, std::pair<bool, int>> turn;
  for (const Observation* failed : failures) {
    const Symptoms symptoms(*failed);
    const std::size_t rank = failed->wrong_output()->type.shape.size();
    const auto scale = static_cast<int>(std::bit_width(magnitude(failed->elements))) / 3;
    turn[failed] = {with_symptoms[symptoms]++ != 0,
                    of_kind[{symptoms, rank, scale, failed->spec.rows}]++};
  }
  std::ranges::stable_sort(failures, {}, [&](const Observation* each) { return turn.at(each); });
  return failures;
}

}  // namespace exactops::verify
