#include "reference.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/stl/string.h>

#include "arguments.hpp"
#include "arrays.hpp"
#include "gil.hpp"
#include "verify/operators/reference_signature.hpp"

namespace exactops::python {
namespace {

// An exactops._reference.ReferenceCaller, which may be dropped without the GIL.
class SharedCaller {
 public:
  SharedCaller(nb::object caller, const std::string& name)
      : result_name_("the result of the reference " + name),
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
    nb::object result;
    try {
      result = call_python(caller.attr("call"), arrays);
    } catch (const nb::python_error& error) {
      // Anything else, such as KeyboardInterrupt, must end the sweep.
      if (!given.is_probe || !error.matches(PyExc_Exception)) throw;
      throw Error(ErrorCode::argument, "the reference rejected a probe");
    }
    const Operand returned(result, result_name_);
    return {verify::wiped_copy(returned.view(), returned.view().shape())};
  }

 private:
  std::string result_name_;
  std::shared_ptr<PyObject> caller_;
};

verify::ReferenceOptions reference_options(nb::handle caller) {
  const nb::object reference = caller.attr("reference");
  const auto flag = [&](const char* name) {
    return static_cast<bool>(nb::bool_(reference.attr(name)));
  };
  verify::ReferenceOptions options{
      .name = to_text(reference.attr("name"), "name"),
      .inputs = to_names(call_python(caller.attr("input_names")), "inputs"),
      .broadcast = flag("broadcast"),
      .elementwise = flag("elementwise"),
      .widen = flag("widen"),
      .takes_float32 = true};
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
  verify::ReferenceOptions options = reference_options(caller);
  SharedCaller function(caller, options.name);
  return verify::signature_of_reference(std::move(function), options);
}

}  // namespace exactops::python
