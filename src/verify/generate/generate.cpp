#include <exactops/verify/generate.hpp>

#include <algorithm>
#include <variant>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "verify/generate/triggers.hpp"
#include "verify/generate/values.hpp"
#include "verify/operations.hpp"
#include "verify/workers.hpp"

namespace exactops::verify {
namespace {

// Calls fill(position) for every position below `count`.
template <class Fill>
void for_each_position(std::int64_t count, const Workers& workers, Fill fill) {
  constexpr std::int64_t piece = 1 << 14;
  const auto work = [&](std::int64_t index, int /*worker*/) {
    for (std::int64_t i = index * piece; i < std::min(count, (index + 1) * piece); ++i) fill(i);
    return std::monostate();
  };
  workers.run("generating", divide_up(count, piece), work, [](std::monostate) { return true; });
}

// The elements at one position in the inputs are drawn as a pair.
void fill_pairs(std::vector<Tensor>& inputs, const GenerateOptions& options,
                const Workers& workers) {
  const std::array types{ElementType(inputs.front().dtype()), ElementType(inputs.back().dtype())};
  const std::array counts{count_of(type_of(inputs.front())), count_of(type_of(inputs.back()))};
  for_each_position(std::max(counts[0], counts[1]), workers, [&](std::int64_t i) {
    Random random(options.seed, magnitude(i));
    const std::array<Bits, 2> pair = draw_pair(types[0], types[1], options.data, random);
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (i < counts[k]) types[k].store(inputs[k].data(), i, pair[k]);
    }
  });
}

// Makes the planes that are not picked differ from the one that is, so that any wrong pick shows.
void separate_planes(Tensor& x, const Sections& sections, const Workers& workers) {
  const ElementType type(x.dtype());
  const std::int64_t plane_size = count_of(type_of(x)) / 3;
  const std::int64_t columns = *(x.shape().end() - 1);
  // A float's sign, which keeps it as finite as it was.
  const Bits flip = type.is_float() ? type.format.sign_bit : 1;
  for_each_position(plane_size, workers, [&](std::int64_t i) {
    const std::int64_t picked = semantics::mrope_plane(i % columns, sections);
    const Bits value = type.load(x.data(), picked * plane_size + i);
    for (const std::int64_t other : {(picked + 1) % 3, (picked + 2) % 3}) {
      const std::int64_t at = other * plane_size + i;
      if (type.load(x.data(), at) == value) type.store(x.data(), at, value ^ flip);
    }
  });
}

}  // namespace

Case generate(const Operation& operation, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  const std::vector<TensorType> types = input_types(operation.op, dtypes, shapes);
  const TensorType result = result_type(operation, types, {dtypes[0], shapes[0]});
  const Workers workers(options.options.threads, options.progress);

  Case made{{}, Tensor(result.dtype, result.shape)};
  for (const TensorType& type : types) made.inputs.emplace_back(type.dtype, type.shape);
  if (!types.empty()) fill_pairs(made.inputs, options, workers);
  if (operation.op == Operator::interleaved_mrope) {
    separate_planes(made.inputs[0], operation.sections, workers);
  } else if (options.data == Data::hard && !is_eye(operation.op) && count_of(result) != 0) {
    const FaultModel model(operation, {types.front().dtype, types.back().dtype}, result.dtype,
                           options.options.float64, 1);
    insert_triggers(made.inputs, result, model, options.seed);
  }
  apply(operation, {made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
  return made;
}

}  // namespace exactops::verify
