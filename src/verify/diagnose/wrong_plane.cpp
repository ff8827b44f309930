#include "verify/diagnose/wrong_plane.hpp"

#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

std::string describe_columns(const EvenRange& range) {
  if (range.low == range.high) return fmt::format("Column {}", range.low);
  if (range.low + range.step == range.high) {
    return fmt::format("Columns {} and {}", range.low, range.high);
  }
  return fmt::format("Columns {}, {}, ... {}", range.low, range.low + range.step, range.high);
}

}  // namespace

void WrongPlanes::add(const Sample& sample) {
  const Comparison& comparison = evidence_.comparison;
  ++elements_;
  // A bool is no evidence: a wrong one nearly always equals that of another plane.
  if (bits_ < threshold::ample_bits && comparison.type.dtype != DType::boolean)
    bits_ += evidence_.bits(sample.actual);
  // Where both of the other planes hold the value, it does not tell which was used.
  if (count_holders(sample) > 1) return;
  const std::int64_t column = sample.index % comparison.columns();
  const int right = comparison.signature->plane_of(column);
  const auto used =
      std::find(sample.inputs.begin(), sample.inputs.end(), sample.actual) - sample.inputs.begin();
  columns_[static_cast<std::size_t>(right)][static_cast<std::size_t>(used)].add(column);
}

SignaturePtr WrongPlanes::fit_bounds() const {
  const Comparison& comparison = evidence_.comparison;
  SignaturePtr signature = comparison.signature;
  constexpr auto period = static_cast<std::int64_t>(planes);
  for (std::size_t plane = 1; plane < planes; ++plane) {
    const EvenRange& too_few = columns_[plane][0];
    const EvenRange& too_many = columns_[0][plane];
    if (too_few.low >= 0) signature = signature->with_plane_bound(plane, too_few.low / period);
    if (too_many.low >= 0)
      signature = signature->with_plane_bound(plane, too_many.high / period + 1);
  }
  const Comparison fitted(signature, comparison.inputs, comparison.actual, comparison.options);
  return passes(fitted, Comparator(fitted, {}, {}), evidence_.workers) ? signature : nullptr;
}

std::optional<Finding> WrongPlanes::finish() const {
  if (bits_ < threshold::enough_bits) return std::nullopt;
  const std::vector<std::string>& plane_names = evidence_.comparison.signature->plane_names;
  std::vector<std::string> sentences;
  for (std::size_t right = 0; right < planes; ++right) {
    for (std::size_t used = 0; used < planes; ++used) {
      if (columns_[right][used].low < 0) continue;
      sentences.push_back(fmt::format("{} came from the {} plane, not the {} plane.",
                                      describe_columns(columns_[right][used]), plane_names[used],
                                      plane_names[right]));
    }
  }
  if (sentences.size() > threshold::most_plane_pairs_listed)
    sentences = {"The planes are picked by something other than the column."};
  if (const SignaturePtr fitted = fit_bounds()) {
    sentences.push_back(
        fmt::format("Sections {} would give this output.", fitted->attribute_value()));
  }
  return Finding{&find_cause("wrong-plane"), elements_, join(sentences, std::identity(), " "),
                 bits_ < threshold::firm_bits_for_a_plane};
}

}  // namespace exactops::verify
