// PyTorch's tensors as views, and new ones, through DLPack's C exchange API. That takes a tenth of
// the time that exactops._tensors does, but it checks nothing, so every unusual tensor is left to
// that module.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <nanobind/ndarray.h>

#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

#include "core/dtypes.hpp"
#include "core/inspection.hpp"
#include "core/tensor_type.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace exactops::python {

inline nb::dlpack::dtype to_dlpack(DType dtype) {
  using enum nb::dlpack::dtype_code;
  // In DType's order.
  static constexpr std::array<nb::dlpack::dtype_code, dtype_count> codes{
      Bool,  Int,   UInt,    Int,     Int,           Int,         Float,           Bfloat,
      Float, Float, Complex, Complex, Float8_E4M3FN, Float8_E5M2, Float8_E4M3FNUZ, Float8_E5M2FNUZ};
  return {static_cast<std::uint8_t>(codes[index_of(dtype)]),
          static_cast<std::uint8_t>(8 * info(dtype).size), 1};
}

inline std::optional<DType> find_dtype(const nb::dlpack::dtype& type) {
  for (const DTypeInfo& each : detail::dtype_table) {
    if (type == to_dlpack(each.dtype)) return each.dtype;
  }
  return std::nullopt;
}

// DLPack's DLManagedTensorVersioned.
struct ManagedTensor {
  std::uint32_t major_version = 1;
  std::uint32_t minor_version = 0;
  void* owner = nullptr;
  void (*release)(ManagedTensor* self) = nullptr;
  std::uint64_t flags = 0;
  nb::dlpack::dltensor description;
};

// The start of DLPack's DLPackExchangeAPI, which dlpack.h declares only from version 1.2.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const void* older_version;
  std::array<void (*)(), 2> unused_functions;
  // managed_tensor_to_py_object_no_sync, which takes over `managed`. It fails as the next does.
  int (*adopt)(ManagedTensor* managed, void** tensor);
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
  // The API that the tensor came through, if any.
  const ExchangeApi* api = nullptr;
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
  return HeldView{call_python(tensor.attr(untyped_storage)), view, &api};
}

// A new tensor of the API's framework, which is itself the owner.
inline HeldView create(const ExchangeApi& api, const TensorType& type) {
  // It holds no Python object, so any thread may release it, without the GIL.
  struct Allocation {
    Tensor elements;
    View view = elements;
    ManagedTensor managed{};
  };
  auto* const allocation = new Allocation{Tensor(type.dtype, type.shape)};
  const View& view = allocation->view;
  allocation->managed = {
      .owner = allocation,
      .release = [](ManagedTensor* self) { delete static_cast<Allocation*>(self->owner); },
      .description = {.data = view.data(),
                      .device = {nb::device::cpu::value, 0},
                      .ndim = static_cast<std::int32_t>(view.shape().size()),
                      .dtype = to_dlpack(type.dtype),
                      .shape = const_cast<std::int64_t*>(view.shape().data()),
                      .strides = const_cast<std::int64_t*>(view.strides().data())}};
  void* tensor = nullptr;
  if (api.adopt(&allocation->managed, &tensor) != 0) throw nb::python_error();
  return {nb::steal(static_cast<PyObject*>(tensor)), view, &api};
}

}  // namespace exactops::python
