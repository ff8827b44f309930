#include "verify/diagnose/wrong_plane.hpp"

#include "verify/wording.hpp"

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
  // Any wrong bool is some other plane's.
  if (bits_ < 64 && comparison.type.dtype != DType::boolean) bits_ += evidence_.bits(sample.actual);
  // Where both of the other planes hold the value, it does not tell which was used.
  if (std::count(sample.inputs.begin(), sample.inputs.end(), sample.actual) > 1) return;
  const std::int64_t column = sample.index % comparison.columns();
  const int right = semantics::mrope_plane(column, comparison.model->operation.sections);
  const auto used =
      std::find(sample.inputs.begin(), sample.inputs.end(), sample.actual) - sample.inputs.begin();
  columns_[static_cast<std::size_t>(right)][static_cast<std::size_t>(used)].add(column);
}

std::optional<Sections> WrongPlanes::fit_sections() const {
  const Comparison& comparison = evidence_.comparison;
  Operation operation = comparison.model->operation;
  for (const std::size_t plane : {std::size_t{1}, std::size_t{2}}) {
    if (columns_[plane][0].low >= 0) operation.sections[plane] = columns_[plane][0].low / 3;
    if (columns_[0][plane].low >= 0) operation.sections[plane] = columns_[0][plane].high / 3 + 1;
  }
  const Comparison fitted(operation, comparison.inputs, comparison.actual, comparison.options);
  if (!passes(fitted, Comparator(fitted, {}, {}), evidence_.workers)) return std::nullopt;
  return operation.sections;
}

std::optional<Finding> WrongPlanes::finish() const {
  if (bits_ < 6) return std::nullopt;
  std::vector<std::string> sentences;
  for (std::size_t right = 0; right < 3; ++right) {
    for (std::size_t used = 0; used < 3; ++used) {
      if (columns_[right][used].low < 0) continue;
      sentences.push_back(fmt::format("{} came from the {} plane, not the {} plane.",
                                      describe_columns(columns_[right][used]), plane_names[used],
                                      plane_names[right]));
    }
  }
  // A kernel that counts columns from elsewhere mixes all planes, and the list says little.
  if (sentences.size() > 4)
    sentences = {"The planes are picked by something other than the column."};
  if (const std::optional<Sections> sections = fit_sections()) {
    sentences.push_back(
        fmt::format("Sections {} would give this output.", join(*sections, std::identity(), ",")));
  }
  return Finding{&find_cause("wrong-plane"), elements_, join(sentences, std::identity(), " "),
                 bits_ < 24};
}

}  // namespace exactops::verify
