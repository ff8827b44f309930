// The sweep. exactops._kernels gives its tensors to a framework, and calls the user's kernel.
#include <algorithm>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <tuple>
#include <vector>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <exactops/operators.hpp>

#include "arguments.hpp"
#include "arrays.hpp"
#include "core/progress.hpp"
#include "reference.hpp"
#include "sweep_options.hpp"
#include "verify/base/wipe.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/entry_points.hpp"
#include "verify/files/suite.hpp"
#include "verify/run/poison.hpp"
#include "work.hpp"

namespace exactops::python {
namespace {

// A case's tensors as arrays over the sweep's own memory, in the form of
// exactops._placement.Placed. Each keeps that memory alive, since a kernel may hold on to it.
nb::list place_tensors(const verify::KernelCall& given) {
  std::vector<ConstView> views = given.inputs;
  views.insert(views.end(), given.outputs.begin(), given.outputs.end());
  std::vector<std::span<std::byte>> buffers = given.input_buffers;
  buffers.insert(buffers.end(), given.output_buffers.begin(), given.output_buffers.end());
  nb::list placed;
  for (std::size_t k = 0; k < views.size(); ++k) {
    const ConstView& view = views[k];
    const std::span<std::byte> buffer = buffers[k];
    std::size_t first = 0;
    while (buffers[first].data() != buffer.data()) ++first;
    // Aliased inputs are one object, as in mul(x, x). An output that is in place is a view of its
    // own.
    if (first < k && k < given.inputs.size()) {
      placed.append(placed[first]);
      continue;
    }
    const nb::capsule owner(new verify::Block(given.storages[k].owner), [](void* block) noexcept {
      delete static_cast<verify::Block*>(block);
    });
    const nb::object bytes =
        first < k ? nb::object(placed[first][1])
                  : borrow_array({buffer.data(), DType::uint8, {std::ssize(buffer)}}, owner);
    const View writable(const_cast<void*>(view.data()), view.dtype(), view.shape(), view.strides());
    nb::list used;
    for (const verify::ByteRange& range : given.storages[k].used)
      used.append(nb::slice(range.begin, range.end));
    placed.append(nb::make_tuple(borrow_array(writable, bytes), bytes,
                                 given.storages[k].start - buffer.data(), used));
  }
  return placed;
}

// `tensors` has None for an output that the kernel wrote where it was given.
void take_as_outputs(nb::handle tensors, const verify::Signature& signature,
                     const std::vector<View>& outputs) {
  try {
    if (nb::len(tensors) != outputs.size()) {
      const auto name = [](const verify::Parameter& output) { return output.name; };
      refuse(ErrorCode::argument, "it must return none or all of {}, and it returned {}",
             join(signature.outputs, name), nb::len(tensors));
    }
    std::vector<std::pair<verify::WipedTensor, View>> pending;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (tensors[k].is_none()) continue;
      const std::string what = "the tensor that it returned" +
                               (outputs.size() == 1 ? "" : " for " + signature.outputs[k].name);
      const Operand returned(tensors[k], what);
      verify::require_type(what, type_of(returned.view()), type_of(outputs[k]));
      if (outputs.size() == 1) return exactops::copy(returned.view(), outputs[k]);
      // One result may lie in the memory of another output, so all are read before any is stored.
      pending.emplace_back(verify::wiped_copy(returned.view(), outputs[k].shape()), outputs[k]);
    }
    for (const auto& [values, output] : pending) exactops::copy(*values, output);
  } catch (const std::exception& error) {
    throw verify::UnusableOutput(fmt::format("The kernel gave no usable output: {}", error.what()));
  }
}

void call_kernel(nb::handle caller, const verify::Signature& signature,
                 const verify::KernelCall& given) {
  nb::list outputs;
  for (std::size_t k = 0; k < given.outputs.size(); ++k) {
    const verify::Parameter& output = signature.outputs[k];
    outputs.append(nb::make_tuple(output.name, output.overwrites.has_value(),
                                  verify::sizes_to_poison(given.outputs[k], given.has_reference)));
  }
  nb::dict attributes = named_scalars(signature, given.scalars);
  if (signature.attribute == verify::Attribute::sections) {
    attributes["sections"] = nb::tuple(nb::cast(given.operation.sections));
  }
  const nb::object ending = call_python(caller.attr("call"), given.id, place_tensors(given),
                                        outputs, attributes, int{verify::poison_byte});
  const auto kind = nb::cast<std::string>(ending[0]);
  if (kind == "cannot call") throw verify::CannotCall(nb::cast<std::string>(ending[1]));
  if (kind == "declined") throw verify::Unsupported(nb::cast<std::string>(ending[1]));
  if (kind == "threw") throw std::runtime_error(nb::cast<std::string>(ending[1]));
  take_as_outputs(ending[1], signature, given.outputs);
}

// Calls run(signature, kernel, options, findings) without the GIL. If that is interrupted,
// `findings` reach the user.
template <class Run>
void run_with_kernel(const Keywords& keywords, nb::handle caller, Run run) {
  const verify::SignaturePtr signature = signature_of(keywords, true);
  verify::SweepOptions options = sweep_options_of(*signature, keywords);
  // KernelCaller.call catches the kernel's own errors. Any other exception, such as
  // KeyboardInterrupt, ends the sweep.
  std::exception_ptr interruption;
  const auto or_cancel = [&](const auto& work) {
    try {
      return work();
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
      throw Cancelled();
    }
  };
  const verify::Kernel kernel{
      [&](const verify::KernelCall& given) {
        const WithGil acquired;
        or_cancel([&] { call_kernel(caller, *signature, given); });
      },
      [&] {
        const WithGil acquired;
        return or_cancel([&] { return nb::cast<int>(call_python(caller.attr("fork"))); });
      }};
  std::string findings;
  try {
    LongWork work;
    options.progress = [&, progress = work.progress()](std::string_view stage, double done) {
      or_cancel([&] { progress(stage, done); });
    };
    run(signature, kernel, options, findings);
  } catch (const Cancelled&) {
    caller.attr("findings_so_far") = findings;
    std::rethrow_exception(interruption);
  }
}

void write_case(const Keywords& keywords, nb::handle caller, const std::string& id,
                nb::handle path) {
  const auto directory = nb::cast<std::filesystem::path>(path);
  run_with_kernel(
      keywords, caller,
      [&](const auto& signature, const auto& kernel, const auto& options, std::string&) {
        verify::write_case_with_outputs(directory, signature, id, kernel, options);
      });
}

// The text, the JSON and the page, and the id, text and JSON of each failure.
using SweepParts = std::tuple<std::string, std::string, std::string,
                              std::vector<std::tuple<std::string, std::string, std::string>>>;

SweepParts sweep(const Keywords& keywords, nb::handle caller) {
  verify::SweepReport report;
  run_with_kernel(
      keywords, caller,
      [&](const auto& signature, const auto& kernel, const auto& options, std::string& findings) {
        report = verify::sweep_signature(signature, kernel, options, verify::Caller::python,
                                         [&](const std::string& text) { findings = text; });
      });
  SweepParts parts{report.text, report.json, report.html, {}};
  for (verify::SweepFailure& failure : report.failures) {
    std::get<3>(parts).emplace_back(std::move(failure.id), std::move(failure.report.text),
                                    std::move(failure.report.json));
  }
  return parts;
}

// A case's id, its layout, and the name of the dtype and the shape of each input.
using ListedCase = std::tuple<std::string, std::string, std::vector<std::string>,
                              std::vector<std::vector<std::int64_t>>>;

std::vector<ListedCase> sweep_cases(const Keywords& keywords) {
  const verify::SignaturePtr signature = signature_of(keywords, true);
  std::vector<ListedCase> cases;
  for (const verify::CaseSpec& spec :
       verify::list_cases_inside_domain(signature, sweep_options_of(*signature, keywords))) {
    auto& [id, layout, dtypes, shapes] = cases.emplace_back();
    id = spec.id();
    layout = verify::name_of(spec.layout);
    for (const TensorType& type :
         signature->takes_output_type ? std::vector{spec.result_type()} : spec.input_types()) {
      dtypes.emplace_back(name_of(type.dtype));
      shapes.emplace_back(type.shape.begin(), type.shape.end());
    }
  }
  return cases;
}

}  // namespace

void bind_sweep(nb::module_& module) {
  module.def("sweep", sweep);
  module.def("sweep_cases", sweep_cases);
  module.def("write_case", write_case);
}

}  // namespace exactops::python
