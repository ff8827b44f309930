// Bad input throws Error, with a message that names the cause, and writes nothing (T5).
#include <array>
#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>

namespace exactops {
namespace {

class Refusal : public testing::Test {
 protected:
  void expect(ErrorCode code, const std::vector<std::string>& phrases,
              const std::function<void()>& call) {
    memory_.fill(0x5555);
    try {
      call();
      ADD_FAILURE() << "not refused: " << phrases[0];
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), code) << error.what();
      for (const std::string& phrase : phrases) {
        EXPECT_NE(std::string(error.what()).find(phrase), std::string::npos)
            << error.what() << "\nlacks: " << phrase;
      }
    }
    for (const std::int64_t word : memory_) ASSERT_EQ(word, 0x5555);
  }

  void* in_at(int byte) { return reinterpret_cast<std::byte*>(memory_.data()) + byte; }
  void* out_at(int byte) { return in_at(512 + byte); }
  View in(const Shape& shape, DType dtype = f32) { return {in_at(0), dtype, shape}; }
  View out(const Shape& shape, DType dtype = f32) { return {out_at(0), dtype, shape}; }

  static constexpr DType f32 = DType::float32;
  static constexpr std::int64_t huge = std::int64_t{1} << 40;

 private:
  std::array<std::int64_t, 128> memory_{};
};

TEST_F(Refusal, T3_NoOperatorTakesFp8) {
  const ErrorCode code = ErrorCode::dtype;
  for (const DType fp8 : fp8_dtypes) {
    const char* const why = "no operator takes fp8";
    expect(code, {"mul: b has dtype float8_", why}, [&] { mul(in({2}), in({2}, fp8), out({2})); });
    expect(code, {"inv: x", why}, [&] { inv(in({2}, fp8), out({2}, fp8)); });
    expect(code, {"atan_grad: y", why}, [&] { atan_grad(in({2}, fp8), in({2}, fp8)); });
    expect(code, {"eye: out", why}, [&] { eye(out({2, 2}, fp8)); });
    expect(code, {"eye_diagonal: out", why}, [&] { eye_diagonal(out({2, 2}, fp8)); });
    expect(code, {"interleaved_mrope: x", why}, [&] {
      interleaved_mrope(in({3, 1, 2}, fp8), {1, 1, 0}, out({1, 2}, fp8));
    });
  }
}

// A tiny call compares its shapes as one word each.
TEST_F(Refusal, T3_TinyShapesOfAsManyElements) {
  // A process's first call is validated in full.
  inv(in({1}), out({1}));
  const std::vector<Shape> shapes{{6},
                                  {1, 6},
                                  {6, 1},
                                  {2, 3},
                                  {3, 2},
                                  {1, 1, 1, 1, 1, 6},
                                  {1, 1, 1, 1, 1, 1, 6},
                                  {1, 1, 1, 1, 1, 1, 1, 6}};
  for (const Shape& a : shapes) {
    for (const Shape& b : shapes) {
      if (a == b) continue;
      expect(ErrorCode::shape, {"inv: out has shape"}, [&] { inv(in(a), out(b)); });
      expect(ErrorCode::shape, {"dy has shape"}, [&] { atan_grad(in(a), in(b), out(a)); });
    }
  }
  expect(ErrorCode::shape, {"inv: out has shape"}, [&] { inv(in({}), out({1})); });
  expect(ErrorCode::shape, {"inv: x has shape"}, [&] { inv(in({-2, -3}), out({-2, -3})); });
}

TEST_F(Refusal, T3_InputDtype) {
  const ErrorCode code = ErrorCode::dtype;
  expect(code, {"mul: a has dtype int8", "b has dtype float32", "accepted"},
         [&] { mul(in({2}, DType::int8), in({2}), out({2})); });
  expect(code, {"inv: x has dtype float64", "int32, float16, bfloat16, float32"},
         [&] { inv(in({2}, DType::float64), out({2}, DType::float64)); });
  expect(code, {"atan_grad: y has dtype int32", "float16"},
         [&] { atan_grad(in({2}, DType::int32), in({2}, DType::int32)); });
  expect(code, {"atan_grad: dy has dtype float16", "float32"},
         [&] { atan_grad(in({2}), in({2}, DType::float16), out({2})); });
  expect(code, {"eye: out", "unknown dtype 99"}, [&] { eye(out({2, 2}, static_cast<DType>(99))); });
  expect(code, {"mul", "unknown"},
         [&] { mul(in({2}, static_cast<DType>(-1)), in({2}), out({2})); });
}

TEST_F(Refusal, T3_OutputDtype) {
  const DType f16 = DType::float16;
  expect(ErrorCode::dtype, {"mul: out has dtype float16", "float32"},
         [&] { mul(in({2}, f16), in({2}), out({2}, f16)); });
  expect(ErrorCode::dtype, {"inv: out has dtype int32"},
         [&] { inv(in({2}), out({2}, DType::int32)); });
  expect(ErrorCode::dtype, {"atan_grad: out"}, [&] { atan_grad(in({0}), in({0}), out({0}, f16)); });
  expect(ErrorCode::dtype, {"interleaved_mrope: out"}, [&] {
    interleaved_mrope(in({3, 1, 2}), {1, 1, 1}, out({1, 2}, f16));
  });
}

TEST_F(Refusal, T3_Shape) {
  const ErrorCode code = ErrorCode::shape;
  expect(code, {"mul: a has shape [2, 3]", "[2]", "broadcast"}, [&] {
    mul(in({2, 3}), in({2}), out({2, 3}));
  });
  expect(code, {"mul: out has shape [2, 3]", "[3]"}, [&] { mul(in({3}), in({3}), out({2, 3})); });
  expect(code, {"mul: out has shape [1, 3]", "[3]"}, [&] { mul(in({3}), in({1}), out({1, 3})); });
  expect(code, {"mul: out has shape [2, 3]", "[1, 3]"}, [&] {
    mul(in({1, 3}), in({3}), out({2, 3}));
  });
  expect(code, {"mul: a has shape [2]", "[3]"}, [&] { mul(in({2}), in({3}), out({3})); });
  expect(code, {"interleaved_mrope: out has shape [2, 2]"}, [&] {
    interleaved_mrope(in({3, 1, 2}), {}, out({2, 2}));
  });
  expect(code, {"inv: out has shape [3, 2]", "[2, 3]"}, [&] { inv(in({2, 3}), out({3, 2})); });
  expect(code, {"inv: out has shape [3]", "[4]"}, [&] { inv(in({4}), out({3})); });
  expect(code, {"atan_grad: dy has shape [1]", "[4]"},
         [&] { atan_grad(in({4}), in({1}), out({4})); });
  expect(code, {"interleaved_mrope: x has shape [2, 1, 2]"}, [&] {
    interleaved_mrope(in({2, 1, 2}), {}, out({1, 2}));
  });
  expect(code, {"interleaved_mrope: out has shape [2]"}, [&] {
    interleaved_mrope(in({3, 1, 2}), {}, out({2}));
  });
  expect(code, {"inv: x has shape [-1]", "negative"}, [&] { inv(in({-1}), out({-1})); });
}

TEST_F(Refusal, T1_Rank) {
  const ErrorCode code = ErrorCode::shape;
  expect(code, {"eye: out has shape [4]", "rank 2"}, [&] { eye(out({4})); });
  expect(code, {"eye: out has shape []"}, [&] { eye(f32, {}); });
  expect(code, {"eye_diagonal: out"}, [&] { eye_diagonal(out({4})); });
  expect(code, {"interleaved_mrope: x", "rank 3"}, [&] { interleaved_mrope(in({3, 2}), {}); });
  expect(code, {"rank 17", "16"}, [&] { in(std::vector<std::int64_t>(17, 1)); });
}

TEST_F(Refusal, T1_Overflow) {
  expect(ErrorCode::shape, {"inv: x", "overflow"}, [&] {
    inv(in({huge, huge}), out({huge, huge}));
  });
  expect(ErrorCode::shape, {"eye: out", "overflow"}, [&] { eye(f32, {INT64_MAX / 2, 1}); });
  expect(ErrorCode::shape, {"Tensor", "overflow"}, [&] { Tensor(f32, {huge, huge}); });
  // Each operand fits in the address space, and their product does not.
  constexpr std::int64_t side = std::int64_t{1} << (4 * sizeof(void*));
  const View column(in_at(0), f32, {side, 1}, {0, 0});
  const View row(in_at(0), f32, {side}, {0});
  expect(ErrorCode::shape, {"mul: the result", "overflow"}, [&] { mul(column, row); });
  for (const std::int64_t stride : {INT64_MAX, INT64_MIN, INT64_MAX / 4, -(INT64_MAX / 8)}) {
    expect(ErrorCode::layout, {"inv: x", "overflow"},
           [&] { inv(View(in_at(0), f32, {2}, {stride}), out({2})); });
    expect(ErrorCode::layout, {"mul: b", "overflow"},
           [&] { mul(in({2}), View(in_at(0), f32, {2}, {stride}), out({2})); });
    expect(ErrorCode::layout, {"interleaved_mrope: x", "overflow"}, [&] {
      interleaved_mrope(View(in_at(0), f32, {3, 1, 2}, {stride, 2, 1}), {}, out({1, 2}));
    });
  }
}

TEST_F(Refusal, Pointer) {
  expect(ErrorCode::argument, {"mul: b has a null"},
         [&] { mul(in({2}), View(nullptr, f32, {2}), out({2})); });
  expect(ErrorCode::argument, {"inv: out has a null"},
         [&] { inv(in({2}), View(nullptr, f32, {2})); });
  expect(ErrorCode::layout, {"inv: x is misaligned", "4 bytes"},
         [&] { inv(View(in_at(2), f32, {2}), out({2})); });
  expect(ErrorCode::layout, {"inv: out is misaligned"},
         [&] { inv(in({2}), View(out_at(1), f32, {2})); });
  expect(ErrorCode::layout, {"mul: b is misaligned"},
         [&] { mul(in({2}), View(in_at(2), f32, {1}), out({2})); });
  expect(ErrorCode::argument, {"interleaved_mrope: x has a null"}, [&] {
    interleaved_mrope(View(nullptr, f32, {3, 1, 2}), {}, out({1, 2}));
  });
  expect(ErrorCode::layout, {"interleaved_mrope: out is misaligned"}, [&] {
    interleaved_mrope(in({3, 1, 2}), {}, View(out_at(2), f32, {1, 2}));
  });
  expect(ErrorCode::layout, {"eye: out is misaligned", "8 bytes"}, [&] {
    eye(View(out_at(4), DType::int64, {1, 1}));
  });
}

TEST_F(Refusal, T4_OutputThatMayOverlapItself) {
  for (const Strides& strides :
       {Strides{0, 1}, Strides{2, 1}, Strides{1, 1}, Strides{-1, 1}, Strides{3, 2}}) {
    const View overlapping(out_at(64), f32, {2, 3}, strides);
    expect(ErrorCode::layout, {"inv: out", "overlap itself"}, [&] {
      inv(in({2, 3}), overlapping);
    });
    expect(ErrorCode::layout, {"eye_diagonal: out"}, [&] { eye_diagonal(overlapping); });
    expect(ErrorCode::layout, {"mul: out"}, [&] { mul(in({2, 3}), in({3}), overlapping); });
    expect(ErrorCode::layout, {"interleaved_mrope: out"}, [&] {
      interleaved_mrope(in({3, 2, 3}), {}, overlapping);
    });
  }
}

TEST_F(Refusal, Argument) {
  const ErrorCode code = ErrorCode::argument;
  for (const Sections& sections :
       {Sections{-1, 1, 1}, Sections{1, -1, 1}, Sections{1, 1, INT64_MIN}}) {
    expect(code, {"interleaved_mrope: sections", "negative"}, [&] {
      interleaved_mrope(in({3, 1, 2}), sections, out({1, 2}));
    });
  }
  expect(code, {"mul: options.threads is -1"},
         [&] { mul(in({2}), in({2}), out({2}), {.threads = -1}); });
  expect(code, {"eye: options.threads"}, [&] { eye(out({0, 0}), 0, {.threads = -2}); });
  expect(code, {"inv: options.float64 is 2"},
         [&] { inv(in({2}), {.float64 = static_cast<Float64Rule>(2)}); });
  expect(ErrorCode::backend, {"'avx9'", "scalar, portable"}, [] { backend("avx9"); });
}

TEST_F(Refusal, ViewAndTensor) {
  std::vector<float> six(6);
  for (const Shape& shape :
       {Shape{7}, Shape{2, 2}, Shape{0}, Shape{-2, -3}, Shape{}, Shape{6, huge, huge}}) {
    expect(ErrorCode::shape, {"view: the range has 6 elements"}, [&] { view(six, shape); });
  }
  expect(ErrorCode::layout, {"strides are [1]", "[2, 3]"}, [&] {
    View(in_at(0), f32, {2, 3}, {1});
  });
  expect(ErrorCode::dtype, {"int32", "float32"},
         [] { (void)Tensor(f32, {1}).elements<std::int32_t>(); });
}

}  // namespace
}  // namespace exactops
