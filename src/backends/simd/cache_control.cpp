#include "backends/cache_control.hpp"

#include <hwy/cache_control.h>

namespace exactops {

void finish_streaming() { hwy::FlushStream(); }

}  // namespace exactops
