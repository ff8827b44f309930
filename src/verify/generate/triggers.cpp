#include "verify/generate/triggers.hpp"

#include <algorithm>
#include <set>

#include "core/chunks.hpp"
#include "core/sizes.hpp"
#include "verify/diagnose/causes.hpp"
#include "verify/generate/values.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

struct RarePair {
  DType dtype;
  std::array<Bits, 2> operands;
};

// Witnesses that draws would miss, which searches over all operands found. They are tried first.
constexpr std::array<RarePair, 4> rare_pairs{{
    // reciprocal-multiply: one pair of ordinary values in 30,000, and in bfloat16 next to none.
    {DType::float16, {0x3A0E, 0x3BFF}},
    {DType::bfloat16, {0x3DEA, 0x3FC2}},
    // saturating-cast: a product that is finite in float32, and not in bfloat16.
    {DType::bfloat16, {0x7F12, 0x3FE0}},
    {DType::bfloat16, {0x3FE0, 0x7F12}},
}};

// 1.75, or 3: a factor that some partner turns into a tie, an overflow or any other witness.
Bits versatile_factor(const ElementType& type) {
  if (!type.is_float()) return type.dtype == DType::boolean ? 1 : 3;
  const Bits part = (4 * static_cast<Bits>(type.format.bias) + 3)
                    << (type.format.fraction_bits - 2);
  return type.parts == 1 ? part : part | part << type.part_bits;
}

class WitnessPlanter {
 public:
  WitnessPlanter(std::vector<Tensor>& inputs, const TensorType& result, const FaultModel& model,
                 std::uint64_t seed)
      : inputs_(inputs), result_(result), model_(model), random_(~seed, 0) {
    // The first witnesses could use up a small broadcast input, with values that suit no other.
    const auto count = [&](std::size_t k) { return count_of(type_of(inputs[k])); };
    const std::size_t smaller = count(0) < count(inputs.size() - 1) ? 0 : inputs.size() - 1;
    if (count(smaller) == count_of(result)) return;
    const ElementType type(inputs[smaller].dtype());
    type.store(inputs[smaller].data(), 0, versatile_factor(type));
    planted_[smaller].insert(0);
    broadcast_shape_ = inputs[smaller].shape();
  }

  void plant(const Cause& cause) {
    const std::vector<Faults> variants = combine_variants({&cause});
    for (const Faults& faults : variants) plant(faults, variants.size() == 1 ? 1 << 16 : 1 << 12);
  }

 private:
  // An index in the output. With `at_factor`, one that reads the versatile factor, if there is one.
  Shape draw_index(bool at_factor) {
    const auto position = static_cast<std::int64_t>(random_.next() % magnitude(count_of(result_)));
    Shape index = unravel(position, result_.shape);
    const std::size_t missing = index.size() - broadcast_shape_.size();
    for (std::size_t axis = 0; at_factor && axis < broadcast_shape_.size(); ++axis) {
      if (broadcast_shape_[axis] != 1) index[missing + axis] = 0;
    }
    return index;
  }

  // The element of an input that one output index reads.
  [[nodiscard]] std::int64_t source(std::size_t input, const Shape& index) const {
    const ConstView view = inputs_[input];
    Shape single = result_.shape;
    std::fill(single.begin(), single.end(), 1);
    const ConstView element = slice(view, {0, 1, index, single});
    return (static_cast<const std::byte*>(element.data()) -
            static_cast<const std::byte*>(view.data())) /
           size_of(view.dtype());
  }

  void plant(const Faults& faults, std::size_t budget) {
    const std::array types{ElementType(inputs_.front().dtype()),
                           ElementType(inputs_.back().dtype())};
    const ElementType result(result_.dtype);
    // A broadcast element may be part of an earlier witness. Then only its partner is searched for.
    constexpr std::size_t places = 64;
    for (std::size_t place = 0; place < places; ++place) {
      const Shape index = draw_index(place % 2 == 1);
      std::array<std::int64_t, 2> at{};
      std::vector<std::size_t> free;
      Sample item;
      for (std::size_t k = 0; k < inputs_.size(); ++k) {
        at[k] = source(k, index);
        item.inputs[k] = types[k].load(inputs_[k].data(), at[k]);
        if (!planted_[k].contains(at[k])) free.push_back(k);
      }
      for (std::size_t draw = 0; draw < budget / places && !free.empty(); ++draw) {
        const bool rare = draw < rare_pairs.size() && rare_pairs[draw].dtype == result_.dtype;
        const std::array<Bits, 2> pair =
            rare ? rare_pairs[draw].operands : draw_pair(types[0], types[1], Data::hard, random_);
        for (const std::size_t k : free) item.inputs[k] = pair[k];
        if (result.same_value(model_(item, faults), model_(item, {}))) continue;
        for (const std::size_t k : free) {
          types[k].store(inputs_[k].data(), at[k], item.inputs[k]);
          planted_[k].insert(at[k]);
        }
        return;
      }
    }
  }

  std::vector<Tensor>& inputs_;
  const TensorType& result_;
  const FaultModel& model_;
  Random random_;
  std::array<std::set<std::int64_t>, 2> planted_;
  // Of the input that starts with the versatile factor.
  Shape broadcast_shape_;
};

}  // namespace

void insert_triggers(std::vector<Tensor>& inputs, const TensorType& result, const FaultModel& model,
                     std::uint64_t seed) {
  WitnessPlanter planter(inputs, result, model, seed);
  for (const Cause& cause : all_causes()) {
    if (cause.applies(model)) planter.plant(cause);
  }
}

}  // namespace exactops::verify
