#include "verify/cases/domain.hpp"

#include <array>
#include <bit>
#include <span>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// Every case has at least one row, so a longer `multiple_of` would make each a very large one.
constexpr std::int64_t largest_multiple = 1 << 24;
// A row of up to this many elements becomes that many multiples. Rounded up, all would become one.
constexpr std::int64_t longest_scaled_row = 9;
// Rounding its rows up may make a shape this many times as large, before its longest axis is cut.
constexpr std::int64_t most_growth = 8;
// It may always grow to this many multiples, which leaves room for several axes,
constexpr std::int64_t multiples_in_a_small_case = 32;
// but not beyond the size of the largest standard cases.
constexpr std::int64_t most_grown_elements = 1 << 20;
// Ordinary values are all alike, so a shape needs no more cases of them.
constexpr std::uint32_t most_ordinary_variants = 4;

constexpr std::array<std::string_view, 3> effort_names{"smoke", "standard", "deep"};
constexpr std::array<std::string_view, 4> operand_shape_names{"equal", "scalar", "row", "column"};

std::size_t index_of_name(std::string_view option, std::string_view name,
                          std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), name_key(name));
  if (found == names.end()) {
    refuse(ErrorCode::argument, "sweep: unknown {} '{}'; accepted are {}", option, name,
           join(names));
  }
  return static_cast<std::size_t>(found - names.begin());
}

// The size of an axis that is counted from the last, which is 1. A missing axis has size 1.
std::int64_t size_from_back(const Shape& shape, std::size_t back) {
  return back <= shape.size() ? shape[shape.size() - back] : 1;
}

// The plainest shape of its kind, which any kernel for that kind takes.
Shape shape_of_kind(OperandShape kind, Shape output) {
  if (kind == OperandShape::scalar) return {};
  if (kind == OperandShape::row) return {output.back()};
  if (kind == OperandShape::column) output.back() = 1;
  return output;
}

// A scalar, a row or a column may have any number of leading axes of size 1.
bool is_of_kind(const Shape& operand, OperandShape kind, const Shape& output) {
  if (kind == OperandShape::equal) return operand == output;
  const Shape plainest = shape_of_kind(kind, output);
  for (std::size_t back = 1; back <= std::max(operand.size(), plainest.size()); ++back) {
    if (size_from_back(operand, back) != size_from_back(plainest, back)) return false;
  }
  return true;
}

// A shape that broadcasts to `to` along the same axes as `input` does to `from`.
Shape broadcast_alike(const Shape& input, const Shape& from, const Shape& to) {
  const std::size_t rank =
      input.size() == from.size() ? to.size() : std::min(input.size(), to.size());
  const bool is_scalar = input.element_count() == 1 && from.element_count() != 1;
  Shape shape = std::span(to).last(rank);
  for (std::size_t back = 1; back <= rank; ++back) {
    if (is_scalar || size_from_back(input, back) != size_from_back(from, back))
      shape[rank - back] = 1;
  }
  return shape;
}

}  // namespace

Effort parse_effort(std::string_view name) {
  return static_cast<Effort>(index_of_name("effort", name, effort_names));
}

ValueRange parse_value_range(std::string_view name) {
  return static_cast<ValueRange>(index_of_name("data", name, value_range_names));
}

Domain::Domain(const Signature& signature, const SweepOptions& options)
    : signature_(signature),
      given_ranks_(options.ranks),
      multiple_(options.multiple_of),
      max_elements_(
          std::min(options.max_elements.value_or(most_sweep_elements), most_sweep_elements)),
      values_(parse_value_range(options.data)),
      most_output_elements_(max_elements_ / signature.input_shape_for({}).element_count()) {
  const std::string_view shape_option = !options.ranks.empty()      ? "ranks"
                                        : options.multiple_of != 1  ? "multiple_of"
                                        : !options.operands.empty() ? "operands"
                                                                    : "";
  if (signature.has_dimensions && !shape_option.empty()) {
    refuse(ErrorCode::argument,
           "sweep: {} has a signature, which decides its shapes, so it takes no {}. Limit its "
           "dimensions with the reference's dims",
           signature.name, shape_option);
  }
  for (const int rank : given_ranks_) {
    if (rank >= 0 && rank <= static_cast<int>(detail::max_rank)) continue;
    refuse(ErrorCode::argument, "sweep: ranks has {}; accepted are 0 to {}", rank,
           detail::max_rank);
  }
  if (multiple_ < 1 || multiple_ > largest_multiple) {
    refuse(ErrorCode::argument, "sweep: multiple_of is {}; accepted are 1 to {}", multiple_,
           landmark(largest_multiple));
  }
  if (most_output_elements_ < multiple_) {
    refuse(ErrorCode::argument, "sweep: max_elements is {}, and the smallest case of {}{} needs {}",
           max_elements_, signature.name,
           multiple_ == 1 ? "" : fmt::format(" with multiple_of {}", multiple_),
           signature.input_shape_for({multiple_}).element_count());
  }
  for (const std::string& name : options.operands) {
    operands_.push_back(
        static_cast<OperandShape>(index_of_name("operands", name, operand_shape_names)));
  }
  // The order in which the caller lists them changes no case.
  std::sort(operands_.begin(), operands_.end());
  operands_.erase(std::unique(operands_.begin(), operands_.end()), operands_.end());
  if (!operands_.empty() && operands_[0] != OperandShape::equal &&
      (signature.kernel_inputs < 2 || (signature.is_elementwise && !signature.broadcasts))) {
    refuse(ErrorCode::argument, "sweep: operands is {}, and {} has no input that is broadcast",
           join(options.operands), signature.name);
  }

  const std::size_t lowest = signature.least_output.size();
  const std::size_t highest = detail::max_rank - signature.input_shape_for({}).size();
  for (std::size_t rank = lowest; rank <= highest; ++rank) {
    const bool has_rows = rank != 0 || multiple_ == 1;
    const bool has_operands = operands_.empty() || !operands_at(rank).empty();
    if (has_rank(rank) && has_rows && has_operands) ranks_.push_back(rank);
  }
  if (!ranks_.empty()) return;
  refuse(
      ErrorCode::argument,
      "sweep: ranks is {}, which selects no case: the output of {} has rank {} to {}, multiple_of "
      "and a row need rank 1, and a column needs rank 2",
      join(given_ranks_), signature.name, lowest, highest);
}

bool Domain::has_rank(std::size_t rank) const {
  return given_ranks_.empty() ||
         std::count(given_ranks_.begin(), given_ranks_.end(), static_cast<int>(rank)) != 0;
}

std::vector<OperandShape> Domain::operands_at(std::size_t rank) const {
  std::vector<OperandShape> kinds = operands_;
  if (rank == 0) std::erase(kinds, OperandShape::row);
  if (rank <= 1) std::erase(kinds, OperandShape::column);
  return kinds;
}

std::string Domain::objection_to_shapes(const CaseSpec& spec) const {
  const Shape output = spec.result_type().shape;
  if (!has_rank(output.size())) {
    return fmt::format("its output has rank {}, and ranks is {}", output.size(),
                       join(given_ranks_));
  }
  if (size_from_back(output, 1) % multiple_ != 0) {
    return fmt::format("its output is {}, and multiple_of is {}", bracketed(output), multiple_);
  }
  if (spec.most_elements() > max_elements_) {
    return fmt::format("it has a tensor of {}, and max_elements is {}",
                       counted(spec.most_elements(), "element"), grouped(max_elements_));
  }
  if (operands_.empty() || signature_.kernel_inputs < 2) return "";
  const std::vector<TensorType> inputs = spec.input_types();
  const std::vector<OperandShape> kinds = operands_at(output.size());
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Shape& shape = inputs[k].shape;
    const auto fits = [&](OperandShape kind) { return is_of_kind(shape, kind, output); };
    if (k == 0 ? shape == output : std::any_of(kinds.begin(), kinds.end(), fits)) continue;
    const auto name = [](OperandShape kind) {
      return operand_shape_names[static_cast<std::size_t>(kind)];
    };
    return fmt::format("{} is {} for an output of {}, and {}", signature_.inputs[k].name,
                       bracketed(shape), bracketed(output),
                       k == 0 ? "with operands the first input has the output's shape"
                              : "operands is " + join(operands_, name));
  }
  return "";
}

void Domain::require_shapes(const CaseSpec& spec, const std::vector<Shape>& given) const {
  if (const std::string objection = objection_to_shapes(spec); !objection.empty()) {
    refuse(ErrorCode::argument, "sweep: the entry {} of shapes is outside the kernel's domain: {}",
           join(given, bracketed), objection);
  }
}

Shape Domain::with_nearest_rank(const Shape& shape, Random& random) const {
  const auto above = std::lower_bound(ranks_.begin(), ranks_.end(), shape.size());
  const std::size_t rank = above == ranks_.end() ? ranks_.back() : *above;
  if (rank == 0) return {};
  std::vector<std::int64_t> sizes(shape.begin(), shape.end());
  for (; sizes.size() > rank; sizes.erase(sizes.begin())) sizes[1] *= sizes[0];
  while (sizes.size() < rank) {
    // A scalar stays one element, and a large shape keeps its size.
    const std::int64_t count = Shape(sizes).element_count();
    const bool may_grow = count > 1 && count < cheap_case_elements;
    sizes.insert(sizes.begin(), may_grow ? random.between(1, 3) : 1);
  }
  return sizes;
}

Shape Domain::with_whole_rows(Shape shape) const {
  if (shape.empty() || shape.back() % multiple_ == 0) return shape;
  const std::int64_t count = shape.element_count();
  std::int64_t& row = shape.back();
  if (row <= longest_scaled_row && count * multiple_ <= cheap_case_elements) {
    row *= multiple_;
  } else if (row > multiple_ && std::has_single_bit(magnitude(row + 1))) {
    row -= row % multiple_;
  } else {
    row = divide_up(row, multiple_) * multiple_;
  }
  const std::int64_t grown = std::min(
      std::max(count * most_growth, multiple_ * multiples_in_a_small_case), most_grown_elements);
  // Any shape may grow by a quarter, and have a few rows.
  return cut_down(shape, std::max({grown, count + count / 4, multiple_ * 4}));
}

// Cuts the longest axis until the shape has `most` elements or just fewer, if it can. A shape that
// holds the operator's least output goes on holding it.
Shape Domain::cut_down(Shape shape, std::int64_t most) const {
  const Shape& least = signature_.least_output;
  const bool holds_least =
      std::equal(least.begin(), least.end(), shape.end() - least.size(), std::less_equal());
  const auto unit = [&](std::size_t axis) { return axis + 1 == shape.size() ? multiple_ : 1; };
  const auto shortest = [&](std::size_t axis) {
    const std::int64_t size = holds_least ? size_from_back(least, shape.size() - axis) : 1;
    return divide_up(size, unit(axis)) * unit(axis);
  };
  const auto slack = [&](std::size_t axis) { return (shape[axis] - shortest(axis)) / unit(axis); };
  for (std::int64_t count = shape.element_count(); count > most; count = shape.element_count()) {
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
      if (slack(axis) > slack(longest)) longest = axis;
    }
    if (slack(longest) == 0) break;
    const std::int64_t size = std::max(shape[longest] / 2, most / (count / shape[longest]));
    shape[longest] = std::max(size - size % unit(longest), shortest(longest));
  }
  return shape;
}

// The entry's own pattern of broadcast. Two inputs get its two shapes, and any others get either.
std::vector<Shape> Domain::free_operands(const ShapeEntry& entry, const Shape& output,
                                         Random& random) const {
  std::vector<Shape> shapes;
  for (const Shape& shape : entry)
    shapes.push_back(broadcast_alike(shape, broadcast_of(entry), output));
  while (shapes.size() < signature_.kernel_inputs) {
    const Shape another = random.pick(shapes);
    shapes.insert(shapes.begin() + random.between(0, static_cast<int>(shapes.size())), another);
  }
  return shapes;
}

// The first input has the output's shape. One later input has the kind of shape that the entry has,
// if the kernel takes that kind.
std::vector<Shape> Domain::listed_operands(const ShapeEntry& entry, const Shape& output,
                                           Random& random) const {
  const std::vector<OperandShape> kinds = operands_at(output.size());
  if (entry.size() == 1 && kinds[0] == OperandShape::equal) return {output};
  const Shape whole = broadcast_of(entry);
  const Shape& smaller =
      entry.front().element_count() < entry.back().element_count() ? entry.front() : entry.back();
  const auto like_entry = std::find_if(kinds.begin(), kinds.end(), [&](OperandShape kind) {
    return !whole.empty() && is_of_kind(smaller, kind, whole);
  });
  const std::size_t chosen = 1 + random.below(signature_.kernel_inputs - 1);
  std::vector<Shape> shapes{output};
  for (std::size_t k = 1; k < signature_.kernel_inputs; ++k) {
    const bool follows_entry = k == chosen && like_entry != kinds.end();
    shapes.push_back(shape_of_kind(follows_entry ? *like_entry : random.pick(kinds), output));
  }
  return shapes;
}

std::optional<std::vector<Shape>> Domain::fit(const ShapeEntry& entry) const {
  Random random = random_for(entry, 0);
  const Shape output = cut_down(with_whole_rows(with_nearest_rank(broadcast_of(entry), random)),
                                most_output_elements_);
  std::vector<Shape> shapes{signature_.input_shape_for(output)};
  if (signature_.broadcasts && signature_.kernel_inputs > 1) {
    shapes = merged_if_equal(operands_.empty() ? free_operands(entry, output, random)
                                               : listed_operands(entry, output, random));
  }
  const auto is_too_large = [&](const Shape& shape) {
    return shape.element_count() > max_elements_;
  };
  if (std::any_of(shapes.begin(), shapes.end(), is_too_large)) return std::nullopt;
  return shapes;
}

CaseSpec Domain::with_values(CaseSpec spec) const {
  if (signature_.has_dimensions) {
    const bool is_excluded = values_ == ValueRange::ordinary ||
                             (values_ == ValueRange::finite && spec.rows == RowKind::masked);
    if (is_excluded) spec.rows = RowKind::normal;
    spec.is_finite |= values_ == ValueRange::finite;
    return spec;
  }
  if (values_ == ValueRange::ordinary && spec.data != CaseData::ordinary) {
    spec.data = CaseData::ordinary;
    spec.variant %= most_ordinary_variants;
  }
  if (values_ == ValueRange::finite && signature_.kernel_inputs != 0) {
    const auto is_float = [](DType dtype) { return ElementType(dtype).is_float(); };
    spec.is_finite = std::any_of(spec.dtypes.begin(), spec.dtypes.end(), is_float) ||
                     is_float(spec.result_type().dtype);
  }
  return spec;
}

std::vector<std::size_t> Domain::ranks_to_draw() const {
  std::vector<std::size_t> ranks =
      given_ranks_.empty() ? std::vector<std::size_t>{1, 2, 2, 2, 3, 3, 3, 4, 4, 5} : ranks_;
  // Rank 0 has only one shape.
  std::erase_if(ranks,
                [&](std::size_t rank) { return rank < std::max<std::size_t>(ranks_[0], 1); });
  return ranks.empty() ? ranks_ : ranks;
}

}  // namespace exactops::verify
