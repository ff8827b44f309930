#include "verify/cases/case_data.hpp"

#include <algorithm>
#include <numeric>

#include <exactops/exactops.hpp>

#include "core/chunks.hpp"
#include "core/float_state.hpp"
#include "verify/cases/finite_data.hpp"
#include "verify/cases/row_data.hpp"
#include "verify/generate/any_operator.hpp"
#include "verify/generate/edges.hpp"
#include "verify/generate/fill.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/generate/triggers.hpp"

namespace exactops::verify {
namespace {

// Besides every edge, a scalar operand takes this many trigger inputs, and this many drawn values.
constexpr std::size_t trigger_scalars = 16;
constexpr std::size_t drawn_scalars = 4;
// For each scalar, the values drawn to take its product to an end of the range.
constexpr int drawn_partners = 16;

// The numbers below `count`, shuffled so that a fault of position does not meet a pattern.
std::vector<std::uint16_t> shuffled(std::int64_t count, Random random) {
  std::vector<std::uint16_t> order(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = order.size() - 1; i > 0; --i)
    std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

// Every combination of input values. If the case is too small for that, its variants share them.
void fill_all(std::vector<Tensor>& inputs, const CaseSpec& spec) {
  const std::int64_t all = count_all_inputs(*spec.signature, spec.dtypes);
  const int bits = std::countr_zero(magnitude(all)) / static_cast<int>(inputs.size());
  const std::int64_t values = std::int64_t{1} << bits;
  const bool broadcasts = spec.broadcasts();
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::vector<std::uint16_t> order =
        broadcasts ? shuffled(values, {spec.seed, k}) : shuffled(all, {spec.seed, 0});
    const ElementType type(inputs[k].dtype());
    const int shift = broadcasts ? 0 : bits * static_cast<int>(k);
    const std::int64_t count = inputs[k].element_count();
    for (std::int64_t i = 0; i < count; ++i) {
      // Each row starts one further on, so that it meets a broadcast row with other values.
      const std::int64_t turn = broadcasts ? i + i / values : i + spec.variant * count;
      const Bits value = order[static_cast<std::size_t>(turn % std::ssize(order))];
      type.store(inputs[k].data(), i, value >> shift & magnitude(values - 1));
    }
  }
}

// Input `side` is a scalar. The other gets every edge, and values whose product with the scalar
// lies near an end of the range.
void fill_scalar_cross(std::vector<Tensor>& inputs, std::size_t side,
                       const std::vector<Pair>& triggers, std::size_t variant, Random& random) {
  const ElementType type(inputs[side].dtype());
  const ElementType other(inputs[1 - side].dtype());
  const std::vector<Bits>& edges = edges_of(type.dtype);
  std::vector<Bits> partners = edges_of(other.dtype);
  Bits scalar = draw_pair(type, type, Data::hard, random)[0];
  if (variant < edges.size()) {
    scalar = edges[variant];
  } else if (variant - edges.size() < std::min(triggers.size(), trigger_scalars)) {
    scalar = triggers[variant - edges.size()][side];
    partners.insert(partners.begin(), 3, triggers[variant - edges.size()][1 - side]);
  }
  type.store(inputs[side].data(), 0, scalar);
  for (int i = 0; i < drawn_partners && type.is_float() && other.is_float(); ++i) {
    partners.push_back(draw_partner(other, type, scalar, random));
  }
  // The values are scattered, so that a fault on some values does not look like one of position.
  const std::int64_t count = inputs[1 - side].element_count();
  std::int64_t step = count * 5 / 13 + 1;
  while (std::gcd(step, count) != 1) ++step;
  auto position = static_cast<std::int64_t>(random.next() % magnitude(count));
  for (std::int64_t i = 0; i < std::min<std::int64_t>(count, 2 * std::ssize(partners)); ++i) {
    other.store(inputs[1 - side].data(), position,
                partners[static_cast<std::size_t>(i) % partners.size()]);
    position = (position + step) % count;
  }
}

void fill_cross(std::vector<Tensor>& inputs, const CaseSpec& spec,
                const std::vector<Pair>& triggers, Random& random) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (inputs[side].element_count() != 1) continue;
    return fill_scalar_cross(inputs, side, triggers, spec.variant, random);
  }
  const std::int64_t first_edges = std::ssize(edges_of(inputs[0].dtype()));
  for (std::size_t k = 0; k < 2; ++k) {
    const std::vector<Bits>& edges = edges_of(inputs[k].dtype());
    for (std::int64_t i = 0, count = inputs[k].element_count(); i < count; ++i) {
      // Along any axis the edges take turns, so a broadcast one meets them all.
      std::int64_t turn = k == 0 ? i : i + i / first_edges;
      if (spec.broadcasts()) {
        const Shape index = unravel(i, inputs[k].shape());
        turn = std::accumulate(index.begin(), index.end(), std::int64_t{0});
      }
      ElementType(inputs[k].dtype())
          .store(inputs[k].data(), i,
                 edges[static_cast<std::size_t>((magnitude(turn) + spec.variant) % edges.size())]);
    }
  }
}

// Prepares an output of which the kernel writes only the diagonal. No other element is 0 or 1, so
// that a stray store of either shows.
void mark_diagonal(Tensor& before, const Diagonal& diagonal) {
  const ElementType type(before.dtype());
  for (std::int64_t i = 0, count = before.element_count();
       type.dtype != DType::boolean && i < count; ++i) {
    const Bits value = type.load(before.data(), i);
    if (value == 0 || value == type.one()) type.store(before.data(), i, value + 2);
  }
  diagonal.for_each([&](std::int64_t position) {
    type.store(before.data(), position, prefill_for(type, type.one()));
  });
}

std::vector<Tensor> with_aliasing(std::vector<Tensor> inputs, const CaseSpec& spec) {
  for (std::size_t k = 1; spec.layout == Layout::aliased && k < inputs.size(); ++k) {
    exactops::copy(inputs[0], inputs[k]);
  }
  return inputs;
}

}  // namespace

std::int64_t count_scalars(DType dtype) {
  return static_cast<std::int64_t>(edges_of(dtype).size() +
                                   (dtype == DType::boolean ? 0 : trigger_scalars + drawn_scalars));
}

std::vector<Tensor> make_inputs(const CaseSpec& spec, const Options& options) {
  const DefaultFloatState float_state;
  if (spec.data == CaseData::rows) return with_aliasing(make_row_inputs(spec), spec);
  std::vector<Tensor> inputs;
  for (const TensorType& type : spec.input_types()) inputs.emplace_back(type.dtype, type.shape);
  const TensorType result = spec.result_type();
  // Each case has values of its own, so that all of them together try many.
  const std::uint64_t kind =
      std::uint64_t{spec.variant} << 3 | static_cast<std::uint64_t>(spec.data);
  Random random(Random(spec.seed, kind).next(), magnitude(count_of(result)));
  for (const Tensor& input : inputs)
    random = Random(random.next(), magnitude(input.element_count()));

  const Mix mix = spec.data == CaseData::ordinary ? Mix::ordinary
                  : spec.data == CaseData::edges  ? Mix::edges
                                                  : Mix::hard;
  if (spec.data == CaseData::all) {
    fill_all(inputs, spec);
  } else if (spec.data == CaseData::cross && count_of(result) != 0) {
    const auto arithmetic = arithmetic_of(*spec.signature, inputs, result.dtype, options.float64);
    const Workers workers(options.threads, {});
    if (arithmetic) {
      draw_inputs(inputs, &*arithmetic, mix, random.next(), workers);
    } else {
      draw_for_any_operator(inputs, mix, random.next(), workers);
    }
    fill_cross(inputs, spec, arithmetic ? triggers_of(*arithmetic).pairs : std::vector<Pair>(),
               random);
  } else {
    fill_inputs(*spec.signature, inputs, result,
                {mix, random.next(), options.float64, spec.data == CaseData::single},
                Workers(options.threads, {}));
  }
  const std::optional<Diagonal> diagonal = spec.signature->diagonal(result.shape);
  if (diagonal && spec.signature->keeps_output()) mark_diagonal(inputs[0], *diagonal);
  if (spec.is_finite) make_finite(inputs, spec, options, random);
  return with_aliasing(std::move(inputs), spec);
}

View as_the_kernel_sees(std::vector<Tensor>& inputs, std::size_t k, const CaseSpec& spec) {
  Tensor& input = inputs[spec.layout == Layout::aliased ? 0 : k];
  Strides strides = dense_placement(input.shape()).strides;
  const std::optional<Placement> placement = spec.placement(k);
  for (std::size_t axis = 0; placement && axis < strides.size(); ++axis) {
    if (placement->strides[axis] == 0) strides[axis] = 0;
  }
  return {input.data(), input.dtype(), input.shape(), strides};
}

Tensor make_prefill(const Signature& signature, const std::vector<Tensor>& inputs,
                    const Tensor& golden) {
  if (!signature.keeps_output()) return prefill_for(golden);
  Tensor prefill(golden.dtype(), golden.shape());
  exactops::copy(inputs[0], prefill);
  return prefill;
}

}  // namespace exactops::verify
