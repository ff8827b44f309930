#include <exactops/verify/generate.hpp>

#include "core/float_state.hpp"
#include "verify/generate/blind_spots.hpp"
#include "verify/generate/draw.hpp"
#include "verify/generate/insertion.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

// As Inserter::set_ends, for the gather.
void set_ends(Tensor& x, const Sections& sections, std::uint64_t seed) {
  const ElementType type(x.dtype());
  const std::int64_t plane_size = x.element_count() / 3;
  Random random(~seed, 0);
  for (const std::int64_t position : {std::int64_t{0}, plane_size - 1}) {
    const int plane = semantics::mrope_plane(position % *(x.shape().end() - 1), sections);
    Bits value = 0;
    while (value == 0) value = draw_pair(type, type, Data::ordinary, random)[0];
    type.store(x.data(), plane * plane_size + position, value);
  }
}

void fill(const Operation& operation, Case& made, const GenerateOptions& options) {
  const DefaultFloatState float_state;
  const Workers workers(options.options.threads, options.progress);
  if (made.inputs.empty()) return;
  const Mix mix = options.data == Data::hard ? Mix::hard : Mix::ordinary;
  const bool is_empty = made.golden.element_count() == 0;
  if (!operator_info(operation.op).elementwise || is_empty) {
    draw_inputs(made.inputs, nullptr, mix, options.seed, workers);
    if (operation.op != Operator::interleaved_mrope || is_empty) return;
    set_ends(made.inputs[0], operation.sections, options.seed);
    return separate_planes(made.inputs[0], operation.sections, workers);
  }
  std::vector<DType> dtypes;
  for (const Tensor& input : made.inputs) dtypes.push_back(input.dtype());
  const FaultModel model(operation, dtypes, made.golden.dtype(), options.options.float64, 1);
  draw_inputs(made.inputs, &model, mix, options.seed, workers);
  Inserter inserter(made.inputs, made.golden.shape(), model, options.seed);
  inserter.set_ends(options.data);
  if (options.data == Data::hard) inserter.insert_hard_values();
}

}  // namespace

Case generate(const Operation& operation, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  const std::vector<TensorType> types = input_types(operation.op, dtypes, shapes);
  const TensorType result = result_type(operation, types, {dtypes[0], shapes[0]});
  Case made{{}, Tensor(result.dtype, result.shape), blind_spots(operation, types, result, options.data)};
  for (const TensorType& type : types) made.inputs.emplace_back(type.dtype, type.shape);
  fill(operation, made, options);
  verify::apply(operation, {made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
  return made;
}

}  // namespace exactops::verify
