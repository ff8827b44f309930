#include "verify/cases/finite_data.hpp"

#include <algorithm>
#include <array>

#include "verify/cases/case_data.hpp"
#include "verify/signature/answers.hpp"

namespace exactops::verify {
namespace {

// How often finite data goes through its ranges of values, before it gives up on a reference.
constexpr std::size_t rounds_of_finite_ranges = 4;

// The values that replace those which gave a result that is not finite.
struct Replacement {
  int lowest_exponent;
  int highest_exponent;
  bool has_sign;
  bool has_fraction;
  // A broadcast value feeds many results, and a scalar is there to try an edge, so at first only
  // the other inputs change.
  bool spares_broadcast_inputs = false;

  friend bool operator==(const Replacement&, const Replacement&) = default;
};

constexpr Replacement ordinary_values{-3, 1, true, true};

// They are tried in turn, on the results that are still not finite.
constexpr std::array replacements{
    Replacement{-3, 1, true, true, true},
    Replacement{0, 0, true, false, true},  // 1 or -1, beside the largest or the smallest value
    ordinary_values,
    Replacement{-3, 1, false, true},   // positive, as for log
    Replacement{-1, -1, false, true},  // below 1, as for acos
    Replacement{0, 0, false, true},    // above 1, as for acosh
    Replacement{-3, 1, true, false},   // powers of two, whose sums cannot cancel to a subnormal
};

Bits draw_replacement(const ElementType& type, const Replacement& kind, Random& random) {
  if (type.dtype == DType::boolean) return random.below(2);
  if (!type.is_float()) return static_cast<Bits>(random.between(1, 11));
  const FloatFormat& format = type.format;
  const Bits free_bits =
      (kind.has_sign ? format.sign_bit : 0) | (kind.has_fraction ? format.hidden_bit() - 1 : 0);
  Bits value = 0;
  for (int part = 0; part < type.parts; ++part) {
    const Bits power =
        format.power_of_two(random.between(kind.lowest_exponent, kind.highest_exponent));
    value |= (power | (random.next() & free_bits)) << (part * type.part_bits);
  }
  return value;
}

// The positions of the infinities, NaNs and subnormals. The smallest normal counts too if the
// tensor `is_rounded`: it may have been rounded up from a subnormal, which a device flushes first.
std::vector<std::int64_t> find_special_values(const Tensor& tensor, bool is_rounded) {
  std::vector<std::int64_t> positions;
  const ElementType type(tensor.dtype());
  if (!type.is_float()) return positions;
  const auto is_least_normal = [&](Bits part) {
    return type.format.magnitude(part) == type.format.hidden_bit();
  };
  const void* const data = tensor.data();
  for (std::int64_t i = 0, count = tensor.element_count(); i < count; ++i) {
    const Bits value = type.load(data, i);
    if (type.is_special(value) || (is_rounded && type.any_part(value, is_least_normal)))
      positions.push_back(i);
  }
  return positions;
}

// Replaces the elements of `input` that lie at these positions of the output, once broadcast.
void replace_at(const View& input, const Shape& output, const std::vector<std::int64_t>& positions,
                const Replacement& kind, Random& random) {
  const ElementType type(input.dtype());
  const Shape& shape = input.shape();
  for (std::int64_t position : positions) {
    std::int64_t offset = 0;
    for (std::size_t back = 1; back <= shape.size(); ++back) {
      const std::size_t axis = shape.size() - back;
      if (shape[axis] != 1) offset += position % shape[axis] * input.strides()[axis];
      position /= output[output.size() - back];
    }
    type.store(input.data(), offset, draw_replacement(type, kind, random));
  }
}

void replace_all(Tensor& input, const Replacement& kind, Random& random) {
  const ElementType type(input.dtype());
  for (std::int64_t i = 0, count = input.element_count(); i < count; ++i) {
    type.store(input.data(), i, draw_replacement(type, kind, random));
  }
}

}  // namespace

void make_finite(std::vector<Tensor>& inputs, const CaseSpec& spec, const Options& options,
                 Random& random) {
  for (Tensor& input : inputs) {
    const ElementType type(input.dtype());
    for (const std::int64_t position : find_special_values(input, false)) {
      type.store(input.data(), position, draw_replacement(type, ordinary_values, random));
    }
  }
  const Signature& signature = *spec.signature;
  if (signature.copies_bits || signature.kernel_inputs == 0) return;

  std::vector<View> views;
  while (views.size() < inputs.size())
    views.push_back(as_the_kernel_sees(inputs, views.size(), spec));
  const TensorType type = spec.result_type();
  const WipedTensor result = make_wiped(type);
  const auto find_special_results = [&] {
    signature.apply({views.begin(), views.end()}, *result, options);
    return find_special_values(*result, true);
  };
  std::vector<std::int64_t> positions = find_special_results();
  for (std::size_t attempt = 0; !positions.empty(); ++attempt) {
    if (attempt == rounds_of_finite_ranges * replacements.size()) {
      refuse(
          ErrorCode::argument,
          "sweep: data is finite, but no inputs were found on which {} gives only finite results "
          "that are not subnormal, in the case {}. Try data hard or ordinary",
          signature.name, spec.id());
    }
    const Replacement& kind = replacements[attempt % replacements.size()];
    if (kind.spares_broadcast_inputs && !(signature.is_elementwise && spec.broadcasts())) continue;
    // If the operator is not elementwise, it is not known which inputs gave a result. So all become
    // ordinary. Then those of the output's shape change at the result's position, and if a round of
    // that does not help, all change again.
    const bool replaces_all =
        !signature.is_elementwise && (kind == ordinary_values || attempt >= replacements.size());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const bool has_output_shape = inputs[k].shape() == type.shape;
      // The integers of an operator that is not elementwise may be indices.
      if (!signature.is_elementwise && !ElementType(inputs[k].dtype()).is_float()) continue;
      if (replaces_all) {
        replace_all(inputs[k], kind, random);
      } else if (has_output_shape || (signature.is_elementwise && !kind.spares_broadcast_inputs)) {
        replace_at(views[k], type.shape, positions, kind, random);
      }
    }
    positions = find_special_results();
  }
}

}  // namespace exactops::verify
