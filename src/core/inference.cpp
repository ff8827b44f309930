#include "core/inference.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "core/validate.hpp"

namespace exactops {
namespace {

using detail::ShapeRule;

Argument operand_of(const Signature& signature, bool last) {
  if (signature.shape_rule == ShapeRule::matrices) return {signature.name, "out"};
  return {signature.name, (last ? signature.operands.back() : signature.operands.front()).data()};
}

[[noreturn]] void refuse_dtypes(const Signature& signature, DType first, DType last) {
  std::vector<std::string_view> alike;
  std::vector<std::string_view> mixed;
  for (const DType a : all_dtypes) {
    if (signature.result_dtype(a, a)) alike.push_back(name_of(a));
    const auto mixes = [&](DType b) { return a != b && signature.result_dtype(a, b); };
    if (std::any_of(all_dtypes.begin(), all_dtypes.end(), mixes)) mixed.push_back(name_of(a));
  }
  const char* const first_name = operand_of(signature, false).name;
  const char* const last_name = operand_of(signature, true).name;
  if (is_fp8(first) || is_fp8(last)) {
    refuse(ErrorCode::dtype, "{}: {} has dtype {}, and no operator takes fp8; accepted are {}",
           signature.name, is_fp8(first) ? first_name : last_name,
           name_of(is_fp8(first) ? first : last), join(alike));
  }
  if (!mixed.empty()) {
    refuse(ErrorCode::dtype,
           "{}: {} has dtype {} and {} has dtype {}; accepted are the same dtype twice, or any two "
           "of {} and {}",
           signature.name, first_name, name_of(first), last_name, name_of(last),
           join(std::span(mixed).first(mixed.size() - 1)), mixed.back());
  }
  if (!signature.result_dtype(first, first)) {
    refuse(ErrorCode::dtype, "{}: {} has dtype {}; accepted are {}", signature.name, first_name,
           name_of(first), join(alike));
  }
  refuse(ErrorCode::dtype, "{}: {} has dtype {}; it must be {}, the dtype of {}", signature.name,
         last_name, name_of(last), name_of(first), first_name);
}

Shape infer_shape(const Signature& signature, const Shape& first, const Shape& last) {
  const char* const first_name = operand_of(signature, false).name;
  const char* const last_name = operand_of(signature, true).name;
  switch (signature.shape_rule) {
    case ShapeRule::same:
      if (first == last) return first;
      refuse(ErrorCode::shape, "{}: {} has shape {}; it must be {}, the shape of {}",
             signature.name, last_name, bracketed(last), bracketed(first), first_name);
    case ShapeRule::broadcast:
      if (const std::optional<Shape> shape = broadcast_shape(first, last)) return *shape;
      refuse(ErrorCode::shape,
             "{}: {} has shape {} and {} has shape {}, which do not broadcast; from the last axis "
             "back, each two sizes must be equal or one of them 1",
             signature.name, first_name, bracketed(first), last_name, bracketed(last));
    case ShapeRule::planes:
      if (first.size() >= 3 && first[0] == 3) return std::span(first).subspan(1);
      refuse(ErrorCode::shape, "{}: {} has shape {}; it must be [3, ..., S, D], of rank 3 or more",
             signature.name, first_name, bracketed(first));
    case ShapeRule::matrices: break;
  }
  if (first.size() >= 2) return first;
  refuse(ErrorCode::shape,
         "{}: out has shape {}; it must be [..., rows, columns], of rank 2 or more", signature.name,
         bracketed(first));
}

}  // namespace

TensorType infer_result(const Signature& signature, const TensorType& first,
                        const TensorType& last) {
  validate_shape(operand_of(signature, false), first.dtype, first.shape);
  validate_shape(operand_of(signature, true), last.dtype, last.shape);
  const std::optional<DType> dtype = signature.result_dtype(first.dtype, last.dtype);
  if (!dtype) refuse_dtypes(signature, first.dtype, last.dtype);
  const TensorType result{*dtype, infer_shape(signature, first.shape, last.shape)};
  validate_shape({signature.name, "the result"}, result.dtype, result.shape);
  return result;
}

void refuse_types(const Signature& signature, const ConstView& first, const ConstView& last,
                  const ConstView& out) {
  const TensorType result = infer_result(signature, type_of(first), type_of(last));
  const char* const source =
      signature.shape_rule == ShapeRule::planes ? "one plane of x" : "the result";
  require_dtype_and_shape({signature.name, "out"}, out, result.dtype, result.shape, source);
  throw std::logic_error("is_result_shape disagrees with infer_result");
}

void refuse_sections(const Sections& sections) {
  refuse(ErrorCode::argument, "interleaved_mrope: sections are [{}]; none may be negative",
         join(sections));
}

}  // namespace exactops
