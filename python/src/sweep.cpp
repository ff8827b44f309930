// The sweep. exactops._sweep gives its tensors to a framework, and calls the user's kernel.
#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <exactops/operators.hpp>
#include <exactops/verify/sweep.hpp>

#include "arguments.hpp"
#include "arrays.hpp"
#include "core/progress.hpp"
#include "reference.hpp"
#include "sweep_options.hpp"
#include "verify/entry_points.hpp"
#include "verify/operators/operations.hpp"
#include "work.hpp"

namespace exactops::python {
namespace {

// Copies of a case's buffers. Python may hold on to a tensor, and the sweep's memory lasts only
// until the kernel returns.
class BufferCopies {
 public:
  // The tensor as an array within the copy of its buffer, and that copy as an array of bytes.
  std::pair<nb::any, nb::any> add(const ConstView& tensor, std::span<std::byte> buffer) {
    auto found = std::find_if(copies_.begin(), copies_.end(), [&](const Copy& each) {
      return each.original.data() == buffer.data();
    });
    if (found == copies_.end()) found = copies_.insert(found, copy_of(buffer));
    std::byte* const data =
        found->data + (static_cast<const std::byte*>(tensor.data()) - buffer.data());
    const View view(data, tensor.dtype(), tensor.shape(), tensor.strides());
    return {borrow_array(view, found->bytes), found->bytes};
  }

  void copy_back() const {
    for (const Copy& each : copies_) {
      std::copy_n(each.data, each.original.size(), each.original.data());
    }
  }

 private:
  struct Copy {
    std::span<std::byte> original;
    std::byte* data;
    nb::any bytes;
  };

  // Both start on a cache line, so each tensor within keeps its alignment.
  static Copy copy_of(std::span<std::byte> buffer) {
    Tensor bytes(DType::uint8, {std::ssize(buffer)});
    auto* const data = static_cast<std::byte*>(bytes.data());
    std::copy(buffer.begin(), buffer.end(), data);
    return {buffer, data, to_array(std::move(bytes))};
  }

  std::vector<Copy> copies_;
};

void run_case(nb::handle call_kernel, const verify::SweepCase& each) {
  BufferCopies copies;
  std::vector<std::pair<nb::any, nb::any>> tensors;
  for (std::size_t i = 0; i < each.inputs.size(); ++i) {
    tensors.push_back(copies.add(each.inputs[i], each.input_buffers[i]));
  }
  tensors.push_back(copies.add(each.output, each.output_buffer));
  nb::dict attributes;
  if (verify::operator_info(each.operation.op).attribute == verify::Attribute::sections) {
    attributes["sections"] = nb::tuple(nb::cast(each.operation.sections));
  }
  const nb::object result = call_python(call_kernel, tensors, attributes);
  copies.copy_back();
  if (result.is_none()) return;
  const Operand returned(result, "the returned tensor");
  verify::require_type("the returned tensor", type_of(returned.view()), type_of(each.output));
  exactops::copy(returned.view(), each.output);
}

// Text and JSON, and the id, text and JSON of each failure.
using SweepParts = std::tuple<std::string, std::string,
                              std::vector<std::tuple<std::string, std::string, std::string>>>;

SweepParts sweep(const Keywords& keywords, nb::handle call_kernel, nb::handle describe_exception) {
  const verify::ModelPtr model = model_of(keywords, true);
  verify::SweepOptions options = sweep_options_of(*model, keywords);
  std::exception_ptr interruption;
  const auto kernel = [&](const verify::SweepCase& each) {
    const WithGil acquired;
    try {
      run_case(call_kernel, each);
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_Exception)) {
        throw std::runtime_error(
            nb::cast<std::string>(call_python(describe_exception, error.value())));
      }
      // KeyboardInterrupt, SystemExit and pytest.skip are no faults of the kernel.
      interruption = std::current_exception();
      throw Cancelled();
    }
  };
  verify::SweepReport report;
  try {
    LongWork work;
    options.progress = work.progress();
    report = verify::sweep_model(model, kernel, options);
  } catch (const Cancelled&) {
    std::rethrow_exception(interruption);
  }
  SweepParts parts{report.text, report.json, {}};
  for (verify::SweepFailure& failure : report.failures) {
    std::get<2>(parts).emplace_back(std::move(failure.id), std::move(failure.report.text),
                                    std::move(failure.report.json));
  }
  return parts;
}

std::vector<std::string> sweep_ids(const Keywords& keywords) {
  const verify::ModelPtr model = model_of(keywords, true);
  return verify::sweep_model_ids(model, sweep_options_of(*model, keywords));
}

}  // namespace

void bind_sweep(nb::module_& module) {
  module.def("sweep", sweep);
  module.def("sweep_ids", sweep_ids);
}

}  // namespace exactops::python
