#include "reference.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "arrays.hpp"
#include "gil.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops::python {
namespace {

// An exactops._reference.ReferenceCaller, which may be dropped without the GIL.
class SharedCaller {
 public:
  // `method` takes the inputs and the scalars, and returns a list of tensors.
  SharedCaller(nb::object caller, const char* method, const std::string& name)
      : method_(method),
        result_name_("the result of the reference " + name),
        caller_(caller.release().ptr(), [](PyObject* held) {
          const WithGil gil;
          Py_DECREF(held);
        }) {}

  std::vector<verify::WipedTensor> operator()(const verify::ReferenceArguments& given) const {
    const WithGil gil;
    const nb::handle caller(caller_.get());
    using Owner = std::shared_ptr<const void>;
    const nb::capsule keeper(new Owner(given.owner),
                             [](void* held) noexcept { delete static_cast<Owner*>(held); });
    nb::list arrays;
    for (const View& input : given.inputs) arrays.append(borrow_array(input, keeper));
    nb::object results;
    try {
      results = call_python(caller.attr(method_), arrays, given.scalars);
    } catch (const nb::python_error& error) {
      // Anything else, such as KeyboardInterrupt, must end the sweep.
      if (!given.is_probe || !error.matches(PyExc_Exception)) throw;
      throw Error(ErrorCode::argument, "the reference rejected a probe");
    }
    std::vector<verify::WipedTensor> answers;
    for (const nb::handle result : results) {
      const Operand returned(result, result_name_);
      answers.push_back(verify::wiped_copy(returned.view(), returned.view().shape()));
    }
    return answers;
  }

 private:
  const char* method_;
  std::string result_name_;
  std::shared_ptr<PyObject> caller_;
};

verify::Arg to_arg(nb::handle parts) {
  verify::Arg arg(to_text(parts["name"], "a name"), to_text(parts["shape"], "a shape"));
  if (!parts["dtype"].is_none()) arg.dtype = to_dtype(parts["dtype"]);
  if (!parts["range"].is_none()) arg.range = nb::cast<std::pair<double, double>>(parts["range"]);
  if (parts["below"].is_none()) return arg;
  arg.below = to_text(parts["below"], "below");
  arg.also = nb::cast<std::vector<std::int64_t>>(parts["also"]);
  arg.unique = nb::cast<bool>(parts["unique"]);
  if (!parts["ties_in"].is_none()) arg.ties_in = to_text(parts["ties_in"], "ties_in");
  return arg;
}

// From an exactops._signature.Declaration.
void read_declaration(nb::handle declaration, verify::ReferenceOptions& options) {
  for (const nb::handle each : declaration.attr("inputs")) options.inputs.push_back(to_arg(each));
  for (const nb::handle each : declaration.attr("outputs")) options.outputs.push_back(to_arg(each));
  for (const nb::handle each : declaration.attr("scalars"))
    options.scalars.emplace_back(to_text(each[0], "a name"), to_scalars(each[1]));
  for (const nb::handle each : declaration.attr("dims")) {
    const nb::object sizes = each[1];
    const auto numbers = nb::cast<std::vector<std::int64_t>>(sizes);
    options.dims.emplace_back(to_text(each[0], "a name"),
                              nb::isinstance<nb::tuple>(sizes)
                                  ? verify::Sizes::range(numbers[0], numbers[1], numbers[2])
                                  : verify::Sizes(numbers));
  }
  options.pass_dims = to_names(declaration.attr("pass_dims"), "pass_dims");
}

verify::ReferenceOptions reference_options(nb::handle reference) {
  const auto flag = [&](const char* name) {
    return static_cast<bool>(nb::bool_(reference.attr(name)));
  };
  verify::ReferenceOptions options{.name = to_text(reference.attr("name"), "name"),
                                   .inputs = {},
                                   .broadcast = flag("broadcast"),
                                   .elementwise = flag("elementwise"),
                                   .widen = flag("widen")};
  if (const nb::object declaration = reference.attr("_declaration"); !declaration.is_none()) {
    read_declaration(declaration, options);
  } else {
    for (std::string& name : to_names(call_python(reference.attr("_input_names")), "inputs"))
      options.inputs.emplace_back(std::move(name));
  }
  const nb::object dtype = reference.attr("result_dtype");
  int index = 0;
  if (dtype.is_none() || nb::try_cast(dtype, index, false)) {
    options.result_dtype = index;
  } else {
    options.result_dtype = to_dtype(dtype);
  }
  return options;
}

}  // namespace

verify::SignaturePtr signature_of(const Keywords& keywords, bool may_omit_sections) {
  if (nb::isinstance<nb::str>(keywords["op"])) {
    return verify::signature_of(operation_of(keywords, may_omit_sections));
  }
  const nb::object caller =
      call_python(nb::module_::import_("exactops._reference").attr("ReferenceCaller"), keywords);
  const nb::object reference = caller.attr("reference");
  const verify::ReferenceOptions options = reference_options(reference);
  verify::ReferenceFunction prepare;
  if (!reference.attr("prepare").is_none()) prepare = SharedCaller(caller, "prepare", options.name);
  return verify::signature_of_reference(SharedCaller(caller, "call", options.name), options,
                                        std::move(prepare));
}

void validate_reference(nb::handle reference) {
  verify::signature_of_reference({}, reference_options(reference));
}

std::vector<verify::Scalar> to_scalars(nb::handle values) {
  std::vector<verify::Scalar> scalars;
  for (const nb::handle value : values) {
    if (nb::isinstance<nb::str>(value)) {
      scalars.emplace_back(to_text(value, "a scalar"));
    } else if (nb::isinstance<nb::float_>(value)) {
      scalars.emplace_back(nb::cast<double>(value));
    } else if (nb::isinstance<nb::bool_>(value)) {
      scalars.emplace_back(nb::cast<bool>(value));
    } else {
      scalars.push_back(value.is_none() ? verify::Scalar() : to_integer(value, "a scalar"));
    }
  }
  return scalars;
}

nb::dict named_scalars(const verify::Signature& signature,
                       const std::vector<verify::Scalar>& scalars) {
  nb::dict named;
  for (std::size_t k = 0; k < scalars.size(); ++k)
    named[signature.scalars[k].name.c_str()] = nb::cast(scalars[k]);
  return named;
}

}  // namespace exactops::python
