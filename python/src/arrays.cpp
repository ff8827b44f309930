#include "arrays.hpp"

#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

// Built with NumPy 2's headers, the module runs with NumPy 1.23 and later.
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include "core/dtypes.hpp"
#include "core/text.hpp"
#include "gil.hpp"

namespace exactops::python {
namespace {

static_assert(sizeof(npy_intp) == sizeof(std::int64_t), "the module needs a 64-bit Python");

// NumPy's dtypes, in DType's order. They are never released.
std::array<PyArray_Descr*, dtype_count> descriptors{};

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

std::optional<DType> find_numpy_dtype(const PyArray_Descr* descriptor) {
  // long and long long are two types to NumPy, even where they have one size.
  const bool is_int64 = PyDataType_ISSIGNED(descriptor) && PyDataType_ELSIZE(descriptor) == 8;
  if (is_int64) return DType::int64;
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    if (descriptors[i]->type_num != descriptor->type_num) continue;
    // All records share one number, and only the stand-in for complex32 is ours.
    if (descriptor->type_num != NPY_VOID || descriptor == descriptors[i])
      return detail::dtype_table[i].dtype;
  }
  return std::nullopt;
}

// Whether a view can describe the object as it is.
bool is_viewable(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr())) return false;
  PyArrayObject* const array = as_array(object);
  if (!PyArray_ISALIGNED(array) || !PyArray_ISNOTSWAPPED(array)) return false;
  // Sizes of elements are powers of two, and other dtypes are refused later.
  npy_intp stride_bits = 0;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) > 1) stride_bits |= PyArray_STRIDE(array, axis);
  }
  return (stride_bits & (PyArray_ITEMSIZE(array) - 1)) == 0;
}

View view_of(nb::handle object, std::string_view name) {
  PyArrayObject* const array = as_array(object);
  const std::optional<DType> dtype = find_numpy_dtype(PyArray_DESCR(array));
  if (!dtype) {
    refuse(ErrorCode::dtype, "{} has dtype {}; accepted are {}", name,
           nb::str(nb::handle(object.attr("dtype"))).c_str(), dtype_names());
  }
  const auto rank = static_cast<std::size_t>(PyArray_NDIM(array));
  const Shape shape(std::span(reinterpret_cast<const std::int64_t*>(PyArray_DIMS(array)), rank));
  Strides strides = shape;
  const int size_bits = std::countr_zero(static_cast<std::uint64_t>(size_of(*dtype)));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    strides[axis] = PyArray_STRIDES(array)[axis] >> size_bits;
  }
  return {PyArray_DATA(array), *dtype, shape, strides};
}

// Without `data`, the array allocates its own.
nb::any make_array(PyArray_Descr* descriptor, const Shape& shape, const std::int64_t* strides,
                   void* data) {
  Py_INCREF(reinterpret_cast<PyObject*>(descriptor));
  PyObject* const array = PyArray_NewFromDescr(
      &PyArray_Type, descriptor, static_cast<int>(shape.size()),
      reinterpret_cast<const npy_intp*>(shape.data()), reinterpret_cast<const npy_intp*>(strides),
      data, data != nullptr ? NPY_ARRAY_WRITEABLE : 0, nullptr);
  if (array == nullptr) throw nb::python_error();
  return nb::steal<nb::any>(array);
}

nb::any borrow_elements(void* data, PyArray_Descr* descriptor, const Shape& shape, Strides strides,
                        nb::handle owner) {
  for (std::int64_t& stride : strides) stride *= PyDataType_ELSIZE(descriptor);
  // An empty tensor may have no memory.
  if (data == nullptr) return make_array(descriptor, shape, nullptr, nullptr);
  nb::any array = make_array(descriptor, shape, strides.data(), data);
  if (PyArray_SetBaseObject(as_array(array), owner.inc_ref().ptr()) != 0) throw nb::python_error();
  return array;
}

PyArray_Descr* descriptor_of(DType dtype) { return descriptors[static_cast<std::size_t>(dtype)]; }

template <class T>
nb::capsule own(std::unique_ptr<T> object) {
  nb::capsule owner(object.get(), [](void* held) noexcept { delete static_cast<T*>(held); });
  static_cast<void>(object.release());
  return owner;
}

DType dlpack_dtype(const nb::dlpack::dtype& type, std::string_view name) {
  if (const std::optional<DType> dtype = find_dtype(type)) return *dtype;
  constexpr std::array<std::string_view, 7> kinds{"int",    "uint",    "float", "handle",
                                                  "bfloat", "complex", "bool"};
  const std::string spelt =
      type.code < kinds.size() && type.lanes == 1
          ? fmt::format("{}{}", kinds[type.code], type.bits)
          : fmt::format("{} x {} bits of DLPack's type code {}", type.lanes, type.bits, type.code);
  refuse(ErrorCode::dtype, "{} has dtype {}; accepted are {}", name, spelt, dtype_names());
}

// nanobind reads a tensor of any major version as one of version 1.
void require_known_capsule(nb::handle capsule, std::string_view name) {
  constexpr const char* versioned = "dltensor_versioned";
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) return;
  if (PyCapsule_IsValid(capsule.ptr(), versioned) == 0) {
    refuse(ErrorCode::argument,
           "{}.__dlpack__() gave {:.200}; it must give an unused DLPack capsule", name,
           nb::repr(capsule).c_str());
  }
  // Every version's struct starts with this number.
  const auto major = *static_cast<std::uint32_t*>(PyCapsule_GetPointer(capsule.ptr(), versioned));
  if (major != 1) {
    refuse(ErrorCode::argument, "{} is a tensor of DLPack {}; only major version 1 is accepted",
           name, major);
  }
}

// NumPy's own from_dlpack refuses bfloat16, complex32 and fp8.
nb::any from_dlpack(nb::handle capsule, std::string_view name) {
  require_known_capsule(capsule, name);
  // A tensor with the read-only flag cannot be cast to a writable one.
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(capsule, writable, false);
  using Imported = nb::ndarray<nb::ro>;
  auto tensor = std::make_unique<Imported>(is_writable ? Imported(writable)
                                                       : nb::cast<Imported>(capsule, false));
  const int device = tensor->device_type();
  if (device != nb::device::cpu::value && device != nb::device::cuda_host::value &&
      device != nb::device::rocm_host::value) {
    refuse(ErrorCode::argument, "{} is on DLPack's device type {}; copy it to the CPU", name,
           device);
  }
  const Shape shape(std::span(tensor->shape_ptr(), tensor->ndim()));
  const Strides strides(std::span(tensor->stride_ptr(), tensor->ndim()));
  PyArray_Descr* const descriptor = descriptor_of(dlpack_dtype(tensor->dtype(), name));
  void* const data = const_cast<void*>(tensor->data());
  if (data == nullptr && tensor->size() != 0) {
    refuse(ErrorCode::argument, "{} has a shape, but no memory of its own", name);
  }
  nb::any array = borrow_elements(data, descriptor, shape, strides, own(std::move(tensor)));
  if (!is_writable) PyArray_CLEARFLAGS(as_array(array), NPY_ARRAY_WRITEABLE);
  return array;
}

HeldView hold_array(nb::handle array, std::string_view name) {
  return {nb::borrow(array), view_of(array, name)};
}

// For a tensor that is no viewable array. `function` of exactops._tensors is the last resort.
HeldView adapt(const char* function, nb::handle tensor, std::string_view name) {
  static const nb::handle exchange_api_of = tensors_function("exchange_api_of").release();
  if (const ExchangeApi* api = exchange_api_in(call_python(exchange_api_of, tensor.type()))) {
    if (std::optional<HeldView> held = exchange(*api, tensor)) return std::move(*held);
  }
  const nb::object array = call_python(tensors_function(function), tensor, name);
  if (!PyArray_Check(array.ptr())) throw nb::type_error("exactops._tensors gave no array");
  return hold_array(array, name);
}

// A larger result is an array first. That costs a microsecond or two, but NumPy does not clear its
// memory, and asks for huge pages.
constexpr std::int64_t most_created_elements = 1 << 12;

HeldView hold_output(nb::handle out, const TensorType& type, const ExchangeApi* api) {
  if (out.is_none()) {
    if (api != nullptr && count_of(type) <= most_created_elements) return create(*api, type);
    return hold_array(make_array(descriptor_of(type.dtype), type.shape, nullptr, nullptr), "out");
  }
  if (is_viewable(out) && PyArray_ISWRITEABLE(as_array(out))) return hold_array(out, "out");
  return adapt("writable", out, "out");
}

}  // namespace

nb::object tensors_function(const char* name) {
  static const nb::handle module = nb::module_::import_("exactops._tensors").release();
  return module.attr(name);
}

Operand::Operand(nb::handle tensor, std::string_view name)
    : held_(is_viewable(tensor) ? hold_array(tensor, name) : adapt("readable", tensor, name)) {}

Output::Output(nb::handle out, const TensorType& type, const ExchangeApi* api)
    : out_(out), held_(hold_output(out, type, api)) {}

nb::object Output::finish(nb::handle first) {
  static const nb::handle like = tensors_function("like").release();
  static const nb::handle write_back = tensors_function("write_back").release();
  static const nb::handle mark_changed = tensors_function("mark_changed").release();
  const nb::object& written = held_.owner;
  if (out_.is_none()) {
    if (held_.api != nullptr) return written;
    const bool is_numpy = !first.is_valid() || PyArray_CheckExact(first.ptr());
    // NumPy may lack complex32, and `like` then refuses it.
    if (is_numpy && view().dtype() != DType::complex32) return written;
    return call_python(like, first.is_valid() ? first : nb::handle(written), written);
  }
  if (held_.api != nullptr) {
    call_python(mark_changed, out_);
  } else if (!out_.is(written)) {
    call_python(write_back, out_, written);
  }
  return nb::borrow(out_);
}

nb::any borrow_array(const View& view, nb::handle owner) {
  return borrow_elements(view.data(), descriptor_of(view.dtype()), view.shape(), view.strides(),
                         owner);
}

nb::any to_array(Tensor tensor) {
  auto held = std::make_unique<Tensor>(std::move(tensor));
  const View view = *held;
  return borrow_array(view, own(std::move(held)));
}

void bind_arrays(nb::module_& module) {
  if (PyArray_ImportNumPyAPI() != 0) throw nb::python_error();
  const nb::object numpy_dtype = nb::module_::import_("exactops._dtypes").attr("numpy_dtype");
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    descriptors[i] =
        reinterpret_cast<PyArray_Descr*>(numpy_dtype(detail::dtype_table[i].name).release().ptr());
  }
  module.def("from_dlpack", from_dlpack);
}

}  // namespace exactops::python
