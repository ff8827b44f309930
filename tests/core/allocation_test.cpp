// A one-thread call into the caller's memory allocates nothing, except to resolve an overlap.
#include <atomic>
#include <cstdlib>
#include <new>

#include "support/scenario.hpp"

namespace {

std::atomic<std::size_t> allocated_bytes = 0;

void* counted(std::size_t size) {
  allocated_bytes += size;
  return std::malloc(size == 0 ? 1 : size);
}

}  // namespace

// Not inlined, or GCC sees `free` meet a pointer from `new`.
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = counted(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace exactops::test {
namespace {

template <class Call>
std::size_t bytes_allocated_by(Call call) {
  const std::size_t before = allocated_bytes;
  call();
  return allocated_bytes - before;
}

class Allocation : public testing::Test {
 protected:
  View at(std::size_t element, const Shape& shape, const Strides& strides) {
    return {&memory_.elements<float>()[element], DType::float32, shape, strides};
  }

 private:
  Tensor memory_{DType::float32, {100000}};
};

TEST_F(Allocation, NoneWithoutAnOverlap) {
  const View out = at(0, {100, 100}, {100, 1});
  EXPECT_EQ(bytes_allocated_by([&] {
              mul(at(20000, {100, 100}, {1, 100}), at(40000, {100}, {-2}), out);
            }),
            0U);
  EXPECT_EQ(bytes_allocated_by([&] { eye(out); }), 0U);
  EXPECT_EQ(bytes_allocated_by([&] {
              interleaved_mrope(at(20000, {3, 100, 100}, {20000, 200, 1}), {9, 9, 9}, out);
            }),
            0U);
}

TEST_F(Allocation, T4_NoneInPlace) {
  const View x = at(500, {50, 100}, {-2, 200});
  EXPECT_EQ(bytes_allocated_by([&] { atan_grad(x, x, x); }), 0U);
  // The planes one after another, and then interleaved row by row.
  EXPECT_EQ(bytes_allocated_by([&] {
              interleaved_mrope(at(0, {3, 9, 64}, {576, 1, 9}), {9, 9, 9}, at(0, {9, 64}, {1, 9}));
            }),
            0U);
  EXPECT_EQ(
      bytes_allocated_by([&] {
        interleaved_mrope(at(0, {3, 9, 64}, {64, 192, 1}), {9, 9, 9}, at(0, {9, 64}, {192, 1}));
      }),
      0U);
}

TEST_F(Allocation, T4_AnOverlapCopiesOnlyTheInput) {
  const View out = at(0, {100, 100}, {100, 1});
  EXPECT_EQ(bytes_allocated_by([&] { mul(out, at(0, {100}, {1}), out); }), 100 * sizeof(float));
}

}  // namespace
}  // namespace exactops::test
