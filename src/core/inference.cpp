#include "core/inference.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "core/validate.hpp"

namespace exactops {
namespace {

using detail::ShapeRule;

Argument operand_of(const TypeRule& rule, bool last) {
  if (rule.shape_rule == ShapeRule::matrices) return {rule.name, "out"};
  return {rule.name, (last ? rule.operands.back() : rule.operands.front()).data()};
}

[[noreturn]] void refuse_dtypes(const TypeRule& rule, DType first, DType last) {
  std::vector<std::string_view> alike;
  std::vector<std::string_view> mixed;
  for (const DType a : all_dtypes) {
    if (rule.result_dtype(a, a)) alike.push_back(name_of(a));
    const auto mixes = [&](DType b) { return a != b && rule.result_dtype(a, b); };
    if (std::any_of(all_dtypes.begin(), all_dtypes.end(), mixes)) mixed.push_back(name_of(a));
  }
  const char* const first_name = operand_of(rule, false).name;
  const char* const last_name = operand_of(rule, true).name;
  if (is_fp8(first) || is_fp8(last)) {
    refuse(ErrorCode::dtype, "{}: {} has dtype {}, and no operator takes fp8; accepted are {}",
           rule.name, is_fp8(first) ? first_name : last_name, name_of(is_fp8(first) ? first : last),
           join(alike));
  }
  if (!mixed.empty()) {
    refuse(ErrorCode::dtype,
           "{}: {} has dtype {} and {} has dtype {}; accepted are the same dtype twice, or any two "
           "of {} and {}",
           rule.name, first_name, name_of(first), last_name, name_of(last),
           join(std::span(mixed).first(mixed.size() - 1)), mixed.back());
  }
  if (!rule.result_dtype(first, first)) {
    refuse(ErrorCode::dtype, "{}: {} has dtype {}; accepted are {}", rule.name, first_name,
           name_of(first), join(alike));
  }
  refuse(ErrorCode::dtype, "{}: {} has dtype {}; it must be {}, the dtype of {}", rule.name,
         last_name, name_of(last), name_of(first), first_name);
}

Shape infer_shape(const TypeRule& rule, const Shape& first, const Shape& last) {
  const char* const first_name = operand_of(rule, false).name;
  const char* const last_name = operand_of(rule, true).name;
  switch (rule.shape_rule) {
    case ShapeRule::same:
      if (first == last) return first;
      refuse(ErrorCode::shape, "{}: {} has shape {}; it must be {}, the shape of {}", rule.name,
             last_name, bracketed(last), bracketed(first), first_name);
    case ShapeRule::broadcast:
      if (const std::optional<Shape> shape = broadcast_shape(first, last)) return *shape;
      refuse(ErrorCode::shape,
             "{}: {} has shape {} and {} has shape {}, which do not broadcast; from the last axis "
             "back, each two sizes must be equal or one of them 1",
             rule.name, first_name, bracketed(first), last_name, bracketed(last));
    case ShapeRule::planes:
      if (first.size() >= 3 && first[0] == 3) return std::span(first).subspan(1);
      refuse(ErrorCode::shape, "{}: {} has shape {}; it must be [3, ..., S, D], of rank 3 or more",
             rule.name, first_name, bracketed(first));
    case ShapeRule::matrices: break;
  }
  if (first.size() >= 2) return first;
  refuse(ErrorCode::shape,
         "{}: out has shape {}; it must be [..., rows, columns], of rank 2 or more", rule.name,
         bracketed(first));
}

}  // namespace

TensorType infer_result(const TypeRule& rule, const TensorType& first, const TensorType& last) {
  validate_shape(operand_of(rule, false), first.dtype, first.shape);
  validate_shape(operand_of(rule, true), last.dtype, last.shape);
  const std::optional<DType> dtype = rule.result_dtype(first.dtype, last.dtype);
  if (!dtype) refuse_dtypes(rule, first.dtype, last.dtype);
  const TensorType result{*dtype, infer_shape(rule, first.shape, last.shape)};
  validate_shape({rule.name, "the result"}, result.dtype, result.shape);
  return result;
}

void refuse_types(const TypeRule& rule, const ConstView& first, const ConstView& last,
                  const ConstView& out) {
  const TensorType result = infer_result(rule, type_of(first), type_of(last));
  const char* const source = rule.shape_rule == ShapeRule::planes ? "one plane of x" : "the result";
  require_dtype_and_shape({rule.name, "out"}, out, result.dtype, result.shape, source);
  throw std::logic_error("is_result_shape disagrees with infer_result");
}

void refuse_sections(const Sections& sections) {
  refuse(ErrorCode::argument, "interleaved_mrope: sections are [{}]; none may be negative",
         join(sections));
}

}  // namespace exactops
