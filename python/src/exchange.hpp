// PyTorch's tensors as views, through DLPack's C exchange API. That takes a tenth of the time that
// exactops._tensors does, but it checks nothing, so every unusual tensor is left to that module.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <nanobind/ndarray.h>

#include <exactops/view.hpp>

#include "core/dtypes.hpp"
#include "core/inspection.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace exactops::python {

inline std::optional<DType> find_dtype(const nb::dlpack::dtype& type) {
  using enum nb::dlpack::dtype_code;
  // In DType's order.
  static constexpr std::array<nb::dlpack::dtype_code, dtype_count> codes{
      Bool,  Int,   UInt,    Int,     Int,           Int,         Float,           Bfloat,
      Float, Float, Complex, Complex, Float8_E4M3FN, Float8_E5M2, Float8_E4M3FNUZ, Float8_E5M2FNUZ};
  for (const DTypeInfo& each : detail::dtype_table) {
    const auto code = static_cast<std::uint8_t>(codes[index_of(each.dtype)]);
    if (type.code == code && type.bits == 8 * each.size && type.lanes == 1) return each.dtype;
  }
  return std::nullopt;
}

// The start of DLPack's DLPackExchangeAPI, which dlpack.h declares only from version 1.2.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const void* older_version;
  std::array<void (*)(), 3> unused_functions;
  // dltensor_from_py_object_no_sync, which may be null. It returns 0, or sets a Python error.
  int (*describe)(void* tensor, nb::dlpack::dltensor* description);
};

// Null unless `capsule` holds an API that we can use.
inline const ExchangeApi* exchange_api_in(nb::handle capsule) {
  constexpr const char* name = "dlpack_exchange_api";
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* const api = static_cast<ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
  return api->major_version == 1 && api->describe != nullptr ? api : nullptr;
}

// A valid view, and the Python object that keeps its elements alive.
struct HeldView {
  nb::object owner;
  View view;
};

// Nothing unless the tensor's elements lie in this processor's memory, aligned and as they read.
inline std::optional<HeldView> exchange(const ExchangeApi& api, nb::handle tensor) {
  // Looking up a name that is not interned would take as long as the call.
  const auto intern = [](const char* name) { return nb::handle(PyUnicode_InternFromString(name)); };
  static const nb::handle is_cpu = intern("is_cpu");
  static const nb::handle is_neg = intern("is_neg");
  static const nb::handle is_conj = intern("is_conj");
  static const nb::handle untyped_storage = intern("untyped_storage");
  const auto is_true = [](const nb::object& answer) { return answer.is(Py_True); };

  // The API ignores a lazy negation or conjugate.
  if (!is_true(tensor.attr(is_cpu)) || is_true(call_python(tensor.attr(is_neg)))) return {};
  nb::dlpack::dltensor described;
  // It fails on a tensor that is not dense, and gives null for one without memory of its own.
  if (api.describe(tensor.ptr(), &described) != 0) {
    PyErr_Clear();
    return {};
  }
  const std::optional<DType> dtype = find_dtype(described.dtype);
  if (!dtype || described.data == nullptr || described.strides == nullptr) return {};
  const auto rank = static_cast<std::size_t>(described.ndim);
  const View view(static_cast<std::byte*>(described.data) + described.byte_offset, *dtype,
                  std::span(described.shape, rank), std::span(described.strides, rank));
  if (inspect(view).fault != ViewFault::none) return {};
  if (info(*dtype).parts == 2 && is_true(call_python(tensor.attr(is_conj)))) return {};
  // The tensor itself would let go of its elements if it were given others, as by `set_`.
  return HeldView{call_python(tensor.attr(untyped_storage)), view};
}

}  // namespace exactops::python
