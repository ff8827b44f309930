#include "verify/sweep/trial.hpp"

#include <exception>
#include <string>
#include <vector>

#include "core/progress.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/sweep/case_data.hpp"
#include "verify/sweep/guarded_buffer.hpp"

namespace exactops::verify {
namespace {

// Nothing, if the kernel returns.
std::string call(const Kernel& kernel, const SweepCase& given) {
  try {
    kernel(given);
    return "";
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return fmt::format("The kernel threw: {}", error.what());
  } catch (...) {
    return "The kernel threw something other than a std::exception.";
  }
}

class Trial {
 public:
  Trial(const CaseSpec& spec, const Options& options) : spec_(spec), type_(spec.result_type()) {
    std::vector<Tensor> inputs = make_inputs(spec, options);
    for (std::size_t k = 0; k < spec.model->kernel_inputs; ++k) {
      add_buffer(inputs[k], k);
      inputs[k] = Tensor(type_.dtype, {0});
      original_inputs_.push_back(buffers_[k].original_view());
    }
    if (spec.layout == Layout::in_place) return;
    Tensor golden(type_.dtype, type_.shape);
    // The layout may have changed the inputs' values.
    if (!spec.model->keeps_output()) {
      spec.model->apply(original_inputs_, golden, options);
    }
    add_buffer(make_prefill(*spec.model, inputs, golden), CaseSpec::output);
  }

  Result run(const Kernel& kernel, const CheckOptions& options, Triage* triage) const {
    const std::size_t written =
        spec_.layout == Layout::in_place ? spec_.target.value_or(0) : buffers_.size() - 1;
    const GuardedBuffer& buffer = buffers_[written];
    const View output = output_in(buffer.view());
    SweepCase given{spec_.id(), spec_.model->operation, {}, output, {}, buffer.bytes()};
    for (std::size_t k = 0; k < spec_.model->kernel_inputs; ++k) {
      given.inputs.push_back(buffers_[k].view());
      given.input_buffers.push_back(buffers_[k].bytes());
    }
    if (std::string error = call(kernel, given); !error.empty()) {
      return no_output(*spec_.model, type_, options.accept, std::move(error));
    }

    CheckOptions with_prefill = options;
    with_prefill.prefill = output_in(buffer.original_view());
    Comparison comparison =
        make_comparison(spec_.model->for_inputs(original_inputs_, options.options),
                        original_inputs_, output, with_prefill);
    comparison.buffers.emplace_back(buffer.bytes());
    std::vector<Finding> damage;
    for (std::size_t k = 0; k < buffers_.size(); ++k) {
      comparison.buffers.emplace_back(buffers_[k].original_bytes());
      const bool is_output = k == written && buffer.view().shape() == type_.shape;
      buffers_[k].find_damage(is_output ? "the output" : spec_.model->input_names[k],
                              k == written ? &output : nullptr, damage);
    }
    return judge(spec_, comparison, options, std::move(damage), triage);
  }

 private:
  void add_buffer(const Tensor& contents, std::size_t tensor) {
    // A kernel that ignores a broadcast or a stride walks as far as the output is long.
    const std::optional<Placement> placement = spec_.placement(tensor);
    const bool may_overrun = placement || contents.element_count() < count_of(type_);
    buffers_.emplace_back(contents, placement.value_or(dense_placement(contents.shape())),
                          may_overrun ? std::max(count_of(type_), contents.element_count()) : 0,
                          tensor);
  }

  // The gather in place writes its input's first plane.
  [[nodiscard]] View output_in(const ConstView& tensor) const {
    return {const_cast<void*>(tensor.data()), type_.dtype, type_.shape,
            std::span(tensor.strides()).last(type_.shape.size())};
  }

  const CaseSpec& spec_;
  TensorType type_;
  // The inputs', and then the output's if it has its own.
  std::vector<GuardedBuffer> buffers_;
  std::vector<ConstView> original_inputs_;
};

}  // namespace

Result run_case(const CaseSpec& spec, const Kernel& kernel, const CheckOptions& options,
                Triage* triage) {
  return Trial(spec, options.options).run(kernel, options, triage);
}

}  // namespace exactops::verify
