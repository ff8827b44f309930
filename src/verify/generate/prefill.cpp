#include "verify/generate/prefill.hpp"

namespace exactops::verify {

Tensor prefill_for(const ConstView& golden) {
  Tensor prefill(golden.dtype(), golden.shape());
  with_constant_type(ElementType(golden.dtype()),
                     [from = golden.data(), to = prefill.data(),
                      count = golden.element_count()](const ElementType& type) {
                       for (std::int64_t i = 0; i < count; ++i) {
                         type.store(to, i, prefill_for(type, type.load(from, i)));
                       }
                     });
  return prefill;
}

}  // namespace exactops::verify
