#include "verify/cases/option_notes.hpp"

#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/cases/contiguous_cases.hpp"
#include "verify/cases/selection.hpp"

namespace exactops::verify {
namespace {

// A sweep holds a very large case in this multiple of its tensors' own memory.
constexpr double very_large_case_overhead = 1.25;

std::int64_t bytes_of_tensors(const CaseSpec& spec) {
  std::vector<TensorType> types = spec.input_types();
  types.push_back(spec.result_type());
  std::int64_t bytes = 0;
  for (const TensorType& type : types) bytes += count_of(type) * size_of(type.dtype);
  return bytes;
}

// As in "tensors of up to 2,147,778,569 elements, in about 9 GB".
std::string describe_very_large(const Signature& signature, const Selection& selection) {
  const ContiguousCases maker(signature.shared_from_this(), selection.narrowest_dtypes(),
                              selection.domain, 0);
  const bool has_largest =
      selection.takes_2_to_31_elements && selection.layouts.contains(Layout::contiguous);
  std::int64_t elements = 0;
  std::int64_t bytes = 0;
  for (const CaseSpec& spec : maker.of(has_largest ? wide_offset_shapes() : many_block_shapes())) {
    elements = std::max(elements, count_of(spec.result_type()));
    bytes = std::max(bytes, bytes_of_tensors(spec));
  }
  std::string text = fmt::format("tall and wide outputs of up to {}", counted(elements, "element"));
  if (!has_largest) return text;
  const double gigabytes = std::ceil(static_cast<double>(bytes) * very_large_case_overhead / 1e9);
  return fmt::format("{} (the largest case needs up to {} GB)", text, gigabytes);
}

void add_left_out_by_effort(const Signature& signature, const SweepOptions& options,
                            const Selection& selection, std::vector<std::string>& phrases) {
  constexpr std::string_view far_rows = "rows that lie 2^31 elements apart";
  const bool has_own_shapes = options.shapes.empty();
  if (selection.effort == Effort::smoke) {
    phrases.push_back(fmt::format("most of the {} that effort standard tries",
                                  has_own_shapes ? "shapes and values" : "values and layouts"));
  }
  if (signature.has_dimensions) {
    if (has_own_shapes && selection.effort != Effort::deep)
      phrases.emplace_back("what effort deep adds: more shapes, and longer dimensions");
    return;
  }
  if (selection.effort == Effort::deep) {
    if (!selection.layouts.contains(Layout::far_rows)) {
      phrases.push_back(fmt::format("{}, which come with the layout padded or strided", far_rows));
    }
    if (has_own_shapes && !selection.takes_2_to_31_elements) {
      phrases.emplace_back(
          "tensors of over 2^31 elements, which a reference gets only without allow");
    } else if (has_own_shapes && !selection.layouts.contains(Layout::contiguous)) {
      phrases.emplace_back("tensors of over 2^31 elements, which come with the layout contiguous");
    }
    return;
  }
  std::vector<std::string> added;
  // A 32-bit system has no room for them.
  if (has_own_shapes && max_bytes > most_sweep_elements)
    added.push_back(describe_very_large(signature, selection));
  if (selection.takes_row_pitch() && !selection.layouts.contains(Layout::far_rows))
    added.emplace_back(far_rows);
  if (!added.empty())
    phrases.push_back("what effort deep adds: " + join(added, std::identity(), ", and "));
}

// True if `generate` would take the same list for one case, with a shape for each input.
bool looks_like_one_case(const Signature& signature,
                         const std::vector<std::vector<Shape>>& shapes) {
  const auto is_single = [](const std::vector<Shape>& entry) { return entry.size() == 1; };
  return signature.kernel_inputs > 1 && (signature.broadcasts || !signature.is_elementwise) &&
         shapes.size() == signature.kernel_inputs &&
         std::all_of(shapes.begin(), shapes.end(), is_single);
}

}  // namespace

std::vector<std::string> left_out_by(const Signature& signature, const SweepOptions& options) {
  std::vector<std::string> phrases;
  if (!options.ids.empty()) return phrases;
  const Selection selection(signature, options);
  if (!options.ranks.empty()) phrases.push_back("ranks other than " + join(options.ranks));
  if (options.multiple_of != 1) {
    phrases.push_back(
        fmt::format("rows that are not a multiple of {}", grouped(options.multiple_of)));
  }
  if (!options.operands.empty() && signature.broadcasts) {
    phrases.push_back("operands other than " + join(options.operands));
  }
  if (options.max_elements)
    phrases.push_back("tensors above " + counted(*options.max_elements, "element"));
  const ValueRange values =
      signature.kernel_inputs == 0 ? ValueRange::hard : selection.domain.values();
  if (signature.has_dimensions && values != ValueRange::hard) {
    phrases.emplace_back(values == ValueRange::finite ? "infinities, and subnormal inputs"
                                                      : "all but rows of normal values");
  } else if (values == ValueRange::finite) {
    phrases.emplace_back("infinities, NaNs and subnormals");
  } else if (values == ValueRange::ordinary) {
    phrases.emplace_back(
        "all but ordinary values, so also overflow, infinities, NaNs and subnormals");
  }
  add_left_out_by_effort(signature, options, selection, phrases);
  return phrases;
}

std::vector<std::string> how_options_were_read(const Signature& signature,
                                               const SweepOptions& options) {
  std::vector<std::string> notes;
  const Effort effort = parse_effort(options.effort);
  if (!options.ids.empty()) {
    if (effort != Effort::standard)
      notes.emplace_back("ids chose the cases, so effort had no effect.");
    return notes;
  }
  if (looks_like_one_case(signature, options.shapes)) {
    const auto text = [](const std::vector<Shape>& entry) { return bracketed(entry[0]); };
    notes.push_back(fmt::format(
        "shapes was read as {} separate shapes, {}, each of which all inputs have. To give each "
        "input its own shape, put them together in one entry of shapes.",
        options.shapes.size(), join(options.shapes, text, " and ")));
  }
  if (effort == Effort::deep && !options.shapes.empty()) {
    notes.emplace_back("shapes was given, so effort deep added no very large tensors.");
  }
  if (!options.operands.empty() && !signature.broadcasts &&
      (signature.is_elementwise || signature.kernel_inputs < 2)) {
    notes.push_back(
        fmt::format("{} broadcasts no input, so operands had no effect.", signature.name));
  }
  if (signature.kernel_inputs == 0 && parse_value_range(options.data) != ValueRange::hard) {
    notes.push_back(fmt::format("{} has no input, so data had no effect.", signature.name));
  }
  return notes;
}

}  // namespace exactops::verify
