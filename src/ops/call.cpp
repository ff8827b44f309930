#include "ops/call.hpp"

#include <vector>

#include "core/text.hpp"

namespace exactops {

void refuse_options(const char* operation, const Options& options) {
  if (options.threads < 0) {
    refuse(ErrorCode::argument, "{}: options.threads is {}; it must be 0 (automatic) or more",
           operation, options.threads);
  }
  refuse(ErrorCode::argument, "{}: options.float64 is {}; accepted are kernel and ieee", operation,
         static_cast<int>(options.float64));
}

void refuse_dtype(Argument argument, DType dtype, const PerDType<PerDType<Path>>& paths) {
  std::vector<std::string_view> accepted;
  for (const DTypeInfo& each : detail::dtype_table) {
    if (paths[index_of(each.dtype)][index_of(each.dtype)].loop != nullptr)
      accepted.push_back(each.name);
  }
  refuse(ErrorCode::dtype, "{}: {} has dtype {}; accepted are {}", argument.operation,
         argument.name, name_of(dtype), join(accepted));
}

}  // namespace exactops
