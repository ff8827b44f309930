#include "verify/generate/fill.hpp"

#include "core/float_state.hpp"
#include "verify/generate/any_operator.hpp"
#include "verify/generate/insertion.hpp"

namespace exactops::verify {
namespace {

// Makes the gather's first and last results ordinary and not zero, so that a zeroed output fails.
void set_ends(Tensor& x, const Signature& signature, std::uint64_t seed) {
  const ElementType type(x.dtype());
  const std::int64_t plane_size = x.element_count() / 3;
  Random random(~seed, 0);
  for (const std::int64_t position : {std::int64_t{0}, plane_size - 1}) {
    const int plane = signature.plane_of(position % x.shape().back());
    Bits value = 0;
    while (value == 0) value = draw_pair(type, type, Data::ordinary, random)[0];
    type.store(x.data(), plane * plane_size + position, value);
  }
}

// Removes the ones from the diagonal of eye_diagonal's input, where they would hide a missed write.
void clear_ones(Tensor& before, const Diagonal& diagonal) {
  const ElementType type(before.dtype());
  const Bits other = type.is_float() ? type.one() | type.format.sign_bit : 0;
  diagonal.for_each([&](std::int64_t position) {
    if (type.load(before.data(), position) == type.one())
      type.store(before.data(), position, other);
  });
}

}  // namespace

std::optional<FaultModel> arithmetic_of(const Signature& signature,
                                        const std::vector<Tensor>& inputs, DType result,
                                        Float64Rule float64) {
  std::vector<DType> dtypes;
  for (const Tensor& input : inputs) dtypes.push_back(input.dtype());
  return signature.fault_model(dtypes, result, float64, 1);
}

void fill_inputs(const Signature& signature, std::vector<Tensor>& inputs, const TensorType& result,
                 const Recipe& recipe, const Workers& workers) {
  const DefaultFloatState float_state;
  if (inputs.empty()) return;
  const auto arithmetic = arithmetic_of(signature, inputs, result.dtype, recipe.float64);
  if (!arithmetic) return draw_for_any_operator(inputs, recipe.mix, recipe.seed, workers);
  const bool is_empty = count_of(result) == 0;
  if (!signature.is_elementwise || is_empty) {
    draw_inputs(inputs, nullptr, recipe.mix, recipe.seed, workers);
    if (is_empty) return;
    if (const auto diagonal = signature.diagonal(result.shape))
      return clear_ones(inputs[0], *diagonal);
    if (signature.plane_names.empty()) return;
    set_ends(inputs[0], signature, recipe.seed);
    return separate_planes(inputs[0], signature, workers);
  }
  draw_inputs(inputs, &*arithmetic, recipe.mix, recipe.seed, workers);
  if (recipe.mix == Mix::edges) return;
  Inserter inserter(inputs, result.shape, *arithmetic, recipe.seed);
  if (recipe.mix == Mix::ordinary) return inserter.set_ends(Data::ordinary);
  inserter.set_factors(recipe.stands_alone);
  inserter.set_ends(Data::hard);
  inserter.insert_hard_values();
}

}  // namespace exactops::verify
