// The signatures of the library's operators, and the members of Signature that only they need.
#include <algorithm>
#include <span>

#include "core/inspection.hpp"
#include "verify/base/wording.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {
namespace {

Shape prefixed(std::int64_t first, const Shape& rest) {
  std::vector<std::int64_t> list{first};
  list.insert(list.end(), rest.begin(), rest.end());
  return list;
}

const std::byte* apply_to_chunk(const Operation& operation, const std::vector<ConstView>& operands,
                                const Chunk& chunk, const View& scratch, const Options& options) {
  std::vector<ConstView> inputs;
  inputs.reserve(operands.size());
  for (const ConstView& operand : operands) inputs.push_back(slice(operand, chunk));
  verify::apply(operation, inputs, scratch, options);
  return start_of(scratch);
}

const std::byte* elementwise_chunk(const Signature& signature,
                                   const std::vector<ConstView>& operands, const Chunk& chunk,
                                   const View& scratch, const Options& options) {
  return apply_to_chunk(signature.operation, operands, chunk, scratch, options);
}

const std::byte* eye_chunk(const Signature& signature, const std::vector<ConstView>& operands,
                           const Chunk& chunk, const View& scratch, const Options& options) {
  // No tensor is this wide, so the clamp changes no result, and the sum cannot overflow.
  constexpr std::int64_t far = std::int64_t{1} << 62;
  const Shape& origin = chunk.origin;
  Operation within_chunk = signature.operation;
  within_chunk.offset =
      std::clamp(within_chunk.offset, -far, far) + origin[origin.size() - 2] - origin.back();
  return apply_to_chunk(within_chunk, operands, chunk, scratch, options);
}

const std::byte* gather_chunk(const Signature& signature, const std::vector<ConstView>& planes,
                              const Chunk& chunk, const View& scratch, const Options& options) {
  auto* const results = static_cast<std::byte*>(scratch.data());
  const std::int64_t first_column = chunk.origin.back();
  // Only a chunk of one column can start at a column that is not a multiple of 3.
  if (chunk.shape.back() == 1) {
    const auto plane = static_cast<std::size_t>(signature.plane_of(first_column));
    return in_order(slice(planes[plane], chunk), results);
  }
  Operation within_chunk = signature.operation;
  for (std::int64_t& section : within_chunk.sections) {
    section = std::max<std::int64_t>(section - first_column / 3, 0);
  }
  const ConstView time = slice(planes[0], chunk);
  const std::int64_t plane_bytes = start_of(planes[1]) - start_of(planes[0]);
  const ConstView stack(time.data(), time.dtype(), prefixed(3, time.shape()),
                        prefixed(plane_bytes / info(time.dtype()).size, time.strides()));
  verify::apply(within_chunk, {stack}, scratch, options);
  return results;
}

void describe_eye(Signature& signature) {
  signature.compute_chunk = eye_chunk;
  signature.kernel_inputs = 0;
  signature.takes_output_type = true;
  signature.attribute_name = "offset";
  // No tensor is this wide, so the clamp only keeps arithmetic on the size from overflowing.
  constexpr std::uint64_t widest = std::uint64_t{1} << 48;
  const std::int64_t offset = signature.operation.offset;
  const auto reach = static_cast<std::int64_t>(std::min(magnitude(offset), widest)) + 1;
  signature.least_output = offset < 0 ? Shape{reach, 1} : Shape{1, reach};
}

void describe_gather(Signature& signature) {
  validate_sections(signature.operation.sections);
  signature.compute_chunk = gather_chunk;
  signature.copies_bits = true;
  signature.plane_names = {"time", "height", "width"};
  signature.attribute_name = "sections";
  signature.least_output = {1, 1};
}

}  // namespace

SignaturePtr signature_of(const Operation& operation) {
  const OperatorInfo& info = operator_info(operation.op);
  const auto made = std::make_shared<Signature>();
  made->name = info.name;
  made->operation = operation;
  made->attribute = info.attribute;
  for (const std::string_view name : info.types.operands)
    made->inputs.push_back({std::string(name)});
  made->kernel_inputs = made->inputs.size();
  made->divides = info.divides;
  made->is_elementwise = info.elementwise;
  made->broadcasts = info.types.shape_rule == ShapeRule::broadcast;
  made->compute_chunk = elementwise_chunk;
  if (info.attribute == Attribute::offset) describe_eye(*made);
  if (info.attribute == Attribute::sections) describe_gather(*made);
  return made;
}

std::optional<FaultModel> Signature::fault_model(const std::vector<DType>& dtypes, DType result,
                                                 Float64Rule rule, std::int64_t columns) const {
  if (!is_library()) return std::nullopt;
  return FaultModel(operation, dtypes, result, rule, columns);
}

Shape Signature::input_shape_for(const Shape& output) const {
  return plane_names.empty() ? output : prefixed(std::ssize(plane_names), output);
}

std::vector<ConstView> Signature::operands(const std::vector<ConstView>& views) const {
  if (compute_chunk == nullptr && !is_elementwise) return {};
  if (plane_names.empty()) return views;
  const ConstView& x = views[0];
  // An empty tensor may have no memory to point into.
  const std::int64_t plane_bytes = x.element_count() == 0 ? 0 : x.strides()[0] * size_of(x.dtype());
  std::vector<ConstView> planes;
  for (const std::int64_t plane : {0, 1, 2}) {
    planes.emplace_back(start_of(x) + plane * plane_bytes, x.dtype(),
                        std::span(x.shape()).subspan(1), std::span(x.strides()).subspan(1));
  }
  return planes;
}

SignaturePtr Signature::with_plane_bound(std::size_t plane, std::int64_t count) const {
  Operation changed = operation;
  changed.sections[plane] = count;
  return signature_of(changed);
}

std::optional<Diagonal> Signature::diagonal(const Shape& output) const {
  if (attribute != Attribute::offset) return std::nullopt;
  return Diagonal(output, operation.offset);
}

std::string Signature::attribute_value() const {
  if (attribute == Attribute::sections) return join(operation.sections, std::identity(), ",");
  return attribute == Attribute::offset ? std::to_string(operation.offset) : "";
}

std::string Signature::attribute_id() const {
  if (attribute == Attribute::sections) return join(operation.sections, std::identity(), "-");
  return attribute_name + attribute_value();
}

SignaturePtr Signature::with_attribute_id(std::string_view text) const {
  if (attribute == Attribute::offset)
    return signature_of({operation.op, {}, number_after<std::int64_t>("offset", text)});
  std::string sections(text);
  std::replace(sections.begin(), sections.end(), '-', ',');
  return signature_of({operation.op, parse_sections(sections)});
}

}  // namespace exactops::verify
