#include "ops/call.hpp"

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

}  // namespace exactops
