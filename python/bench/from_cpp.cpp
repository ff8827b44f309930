// A call from C++, for calls.py to time on the same buffers as the package's.
#include <cstdint>

#include <exactops/operators.hpp>

extern "C" void mul_float32(const void* a, const void* b, void* out, std::int64_t count) {
  using namespace exactops;
  mul({a, DType::float32, {count}}, {b, DType::float32, {count}}, {out, DType::float32, {count}},
      {.threads = 0});
}
