// Makes the calls that bench/arm/model.py traces under qemu: each case by the library and by a bare
// loop, on two lengths. A call to `mark` stands before and after each.
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <utility>

#include <arm_neon.h>

#include <exactops/exactops.hpp>

extern "C" [[gnu::noipa]] void mark() {}

namespace {

using namespace exactops;

// Half of it is enough rows for the engine to join them.
constexpr std::int64_t longest_bytes = 72 << 10;
constexpr std::int64_t gather_columns = 64;

alignas(64) std::array<float, 3 * longest_bytes / 4> first;
alignas(64) std::array<float, longest_bytes / 4> second;
alignas(64) std::array<float, longest_bytes / 4> result;

using Vector = float32x4_t;

// What a programmer would write who cares for neither NaNs nor tails.
template <Vector (*Body)(Vector, Vector)>
[[gnu::noinline]] void bare_loop(std::int64_t bytes) {
  const float* a = first.data();
  const float* b = second.data();
  for (float* out = result.data(); out < result.data() + bytes / 4; out += 16, a += 16, b += 16) {
    std::array<Vector, 4> four{};
    for (std::size_t i = 0; i < 4; ++i) four[i] = Body(vld1q_f32(a + 4 * i), vld1q_f32(b + 4 * i));
    for (std::size_t i = 0; i < 4; ++i) vst1q_f32(out + 4 * i, four[i]);
  }
}

Vector product(Vector a, Vector b) { return a * b; }
Vector reciprocal(Vector a, Vector /*b*/) { return 1.0F / a; }
Vector gradient(Vector a, Vector b) { return b / (a * a + 1.0F); }

Vector float16_product(Vector a, Vector b) {
  return vreinterpretq_f32_f16(vreinterpretq_f16_f32(a) * vreinterpretq_f16_f32(b));
}

// It truncates, where the library rounds to nearest even.
template <Vector (*Body)(Vector, Vector)>
Vector in_bfloat16(Vector a, Vector b) {
  const auto half = [&](auto widen) {
    return vreinterpretq_u16_f32(
        Body(widen(vreinterpretq_u16_f32(a)), widen(vreinterpretq_u16_f32(b))));
  };
  return vreinterpretq_f32_u16(vuzp2q_u16(
      half([](uint16x8_t x) { return vreinterpretq_f32_u32(vshll_n_u16(vget_low_u16(x), 16)); }),
      half([](uint16x8_t x) { return vreinterpretq_f32_u32(vshll_high_n_u16(x, 16)); })));
}

template <Vector (*Body)(Vector, Vector)>
Vector in_float32(Vector a, Vector b) {
  const float16x8_t x = vreinterpretq_f16_f32(a);
  const float16x8_t y = vreinterpretq_f16_f32(b);
  const Vector low = Body(vcvt_f32_f16(vget_low_f16(x)), vcvt_f32_f16(vget_low_f16(y)));
  const Vector high = Body(vcvt_high_f32_f16(x), vcvt_high_f32_f16(y));
  return vreinterpretq_f32_f16(vcvt_high_f16_f32(vcvt_f16_f32(low), high));
}

Vector complex_product(Vector a, Vector b) {
  return vfmaq_f32(a * vtrn1q_f32(b, b), vrev64q_f32(a) * vtrn2q_f32(b, b), Vector{-1, 1, -1, 1});
}

// Blends the three planes by masks that stay in registers.
[[gnu::noinline]] void bare_gather(std::int64_t bytes) {
  const std::int64_t plane = bytes / 4;
  const std::array<uint32x4_t, 3> masks{{{~0U, 0, 0, ~0U}, {0, ~0U, 0, 0}, {0, 0, ~0U, 0}}};
  const float* x = first.data();
  for (float* out = result.data(); out < result.data() + plane; out += 12, x += 12) {
    std::array<Vector, 3> three{};
    for (std::size_t i = 0; i < 3; ++i) {
      const float* const at = x + 4 * i;
      three[i] = vbslq_f32(masks[(4 - i) % 3], vld1q_f32(at + plane),
                           vbslq_f32(masks[(5 - i) % 3], vld1q_f32(at + 2 * plane), vld1q_f32(at)));
    }
    for (std::size_t i = 0; i < 3; ++i) vst1q_f32(out + 4 * i, three[i]);
  }
}

enum class Call { mul, inv, atan_grad, gather };

struct Case {
  const char* name;
  Call call;
  DType dtype;
  void (*bare)(std::int64_t bytes);
  // qemu plays a Neoverse N1, on which the default is neon_fp16, and divides.
  const char* backend = "neon_fp16";
};

const std::array cases{
    Case{"Mul float32", Call::mul, DType::float32, bare_loop<product>},
    Case{"Mul float16", Call::mul, DType::float16, bare_loop<float16_product>},
    Case{"Mul float16, on Armv8.0", Call::mul, DType::float16, bare_loop<in_float32<product>>,
         "neon"},
    Case{"Mul bfloat16", Call::mul, DType::bfloat16, bare_loop<in_bfloat16<product>>},
    Case{"Mul complex64", Call::mul, DType::complex64, bare_loop<complex_product>},
    Case{"Inv float32", Call::inv, DType::float32, bare_loop<reciprocal>},
    Case{"Inv float32, estimated", Call::inv, DType::float32, bare_loop<reciprocal>, "neon_rcp"},
    Case{"Inv float16", Call::inv, DType::float16, bare_loop<in_float32<reciprocal>>},
    Case{"Inv float16, estimated", Call::inv, DType::float16, bare_loop<in_float32<reciprocal>>,
         "neon_rcp"},
    Case{"Inv bfloat16", Call::inv, DType::bfloat16, bare_loop<in_bfloat16<reciprocal>>},
    Case{"Inv bfloat16, estimated", Call::inv, DType::bfloat16, bare_loop<in_bfloat16<reciprocal>>,
         "neon_rcp"},
    Case{"AtanGrad float32", Call::atan_grad, DType::float32, bare_loop<gradient>},
    Case{"AtanGrad float32, estimated", Call::atan_grad, DType::float32, bare_loop<gradient>,
         "neon_rcp"},
    Case{"AtanGrad float16", Call::atan_grad, DType::float16, bare_loop<in_float32<gradient>>},
    Case{"AtanGrad float16, estimated", Call::atan_grad, DType::float16,
         bare_loop<in_float32<gradient>>, "neon_rcp"},
    Case{"the gather, float32", Call::gather, DType::float32, bare_gather}};

void call_library(const Case& of, std::int64_t bytes) {
  const Options options{backend(of.backend), 1};
  const std::int64_t rows = bytes / std::max<std::int64_t>(size_of(of.dtype), 1) / gather_columns;
  const ConstView a(first.data(), of.dtype, {rows, gather_columns});
  const ConstView b(second.data(), of.dtype, a.shape());
  const ConstView planes(first.data(), of.dtype, {3, rows, gather_columns});
  const View out(result.data(), of.dtype, a.shape());
  mark();
  switch (of.call) {
    case Call::mul: mul(a, b, out, options); break;
    case Call::inv: inv(a, out, options); break;
    case Call::atan_grad: atan_grad(a, b, out, options); break;
    case Call::gather: interleaved_mrope(planes, {24, 20, 20}, out, options); break;
  }
  mark();
}

}  // namespace

// Prints a line for each pair of marks.
int main() {
  // Each is ordinary as a float32 and as two 16-bit floats, so that no speculation fails.
  first.fill(std::bit_cast<float>(0x3FC03FC0U));
  second.fill(std::bit_cast<float>(0x3FA03FA0U));
  // The first call of a program finds the backends.
  inv(ConstView(first.data(), DType::float32, {1}));
  for (const Case& each : cases) {
    for (const std::int64_t bytes : {longest_bytes / 2, longest_bytes}) {
      call_library(each, bytes);
      std::printf("%s\texactops\t%d\n", each.name, static_cast<int>(bytes));
      mark();
      each.bare(bytes);
      mark();
      std::printf("%s\tbare\t%d\n", each.name, static_cast<int>(bytes));
    }
  }
}
