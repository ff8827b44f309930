// wrong-plane: the gather took some of its columns from another plane.
#include <array>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/compare/positions.hpp"

namespace exactops::verify {
namespace {

constexpr std::size_t planes = 3;

// The columns that came from the wrong plane, by the right plane and then by the one that was used.
using WrongColumns = std::array<std::array<EvenRange, planes>, planes>;

std::string describe_columns(const EvenRange& range) {
  if (range.low == range.high) return fmt::format("Column {}", range.low);
  if (range.low + range.step == range.high) {
    return fmt::format("Columns {} and {}", range.low, range.high);
  }
  return fmt::format("Columns {}, {}, ... {}", range.low, range.low + range.step, range.high);
}

// A sentence on the sections with which the output would be right, if there are any.
std::string fit_sections(const WrongOutput& output, const WrongColumns& columns) {
  Comparison fitted = output.comparison;
  for (std::size_t plane = 1; plane < planes; ++plane) {
    const EvenRange& too_few = columns[plane][0];
    const EvenRange& too_many = columns[0][plane];
    if (too_few.low < 0 && too_many.low < 0) continue;
    const std::int64_t bound = too_many.low < 0 ? too_few.low / 3 : too_many.high / 3 + 1;
    fitted = Comparison(fitted.signature->with_plane_bound(plane, bound), fitted.inputs,
                        fitted.actual, fitted.options);
  }
  if (!output.would_pass(fitted)) return "";
  return fmt::format(" Sections {} would give this output.", fitted.signature->attribute_value());
}

std::string describe(const WrongOutput& output, const WrongColumns& columns) {
  const std::vector<std::string>& names = output.comparison.signature->plane_names;
  std::vector<std::string> sentences;
  for (std::size_t right = 0; right < planes; ++right) {
    for (std::size_t used = 0; used < planes; ++used) {
      if (columns[right][used].low < 0) continue;
      sentences.push_back(fmt::format("{} came from the {} plane, not the {} plane.",
                                      describe_columns(columns[right][used]), names[used],
                                      names[right]));
    }
  }
  // Wrong bounds mix up at most four pairs of planes.
  if (sentences.size() > 4) return "The planes are picked by something other than the column.";
  return join(sentences, std::identity(), " ") + fit_sections(output, columns);
}

}  // namespace

std::optional<Prediction> predict_wrong_plane(const Cause& cause, const WrongOutput& output,
                                              const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  // A wrong bool nearly always equals that of another plane.
  if (comparison.signature->plane_names.empty() || comparison.type.dtype == DType::boolean) {
    return std::nullopt;
  }
  WrongColumns columns;
  Significance significance;
  const auto add = [&](const Sample& sample) {
    const auto values = std::span(sample.inputs).first(planes);
    const auto holders = std::ranges::count(values, sample.actual);
    if (!significance.is_ample()) significance.add(output.surprise(sample.actual));
    // A value that both of the other planes hold does not tell which of them was used.
    if (holders != 1) return holders != 0;
    const std::int64_t column = sample.index % comparison.columns();
    const auto right = static_cast<std::size_t>(comparison.signature->plane_of(column));
    const auto used = std::ranges::find(values, sample.actual) - values.begin();
    columns[right][static_cast<std::size_t>(used)].add(column);
    return true;
  };
  const bool fits = output.for_each_chunk([&](const ChunkReader& reader) {
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      if (unexplained.elements.contains(reader.first() + i) && !add(reader.sample(i))) return false;
    }
    return true;
  });
  if (!fits) return std::nullopt;
  return {{Evidence::fitted(cause, significance, unexplained.elements.count(),
                            describe(output, columns))}};
}

}  // namespace exactops::verify
