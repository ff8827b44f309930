// The machine's limit: plain loops that only move a case's bytes, and one that only divides.
#include <algorithm>
#include <cstring>
#include <utility>

#ifdef __AVX__
#include <immintrin.h>
#endif

#include "core/dtypes.hpp"
#include "workload.hpp"

namespace exactops::bench {
namespace {

using Vector = float __attribute__((vector_size(32)));
using Bits = long long __attribute__((vector_size(32)));
constexpr std::int64_t line = 64;

// Advances `step` bytes for each line of the output.
struct Stream {
  const std::byte* data;
  std::int64_t step;
};

Bits load(const std::byte* from) {
  Bits bits;
  std::memcpy(&bits, from, sizeof(bits));
  return bits;
}

template <bool Streaming>
void store(std::byte* to, Bits bits) {
#ifdef __AVX__
  if (Streaming) return _mm256_stream_si256(reinterpret_cast<__m256i*>(to), bits);
#endif
  std::memcpy(to, &bits, sizeof(bits));
}

template <bool Streaming, class... Streams>
[[gnu::noinline]] void move(std::byte* out, std::int64_t lines, Streams... in) {
  for (std::int64_t i = 0; i < lines; ++i) {
    store<Streaming>(out + i * line, (Bits{1} ^ ... ^ load(in.data + i * in.step)));
    store<Streaming>(out + i * line + line / 2,
                     (Bits{1} ^ ... ^ load(in.data + i * in.step + in.step / 2)));
  }
#ifdef __AVX__
  if (Streaming) _mm_sfence();
#endif
}

template <class... Streams>
std::vector<Runner> moves(std::byte* out, std::int64_t lines, Streams... in) {
  return {[=] { move<false>(out, lines, in...); }, [=] { move<true>(out, lines, in...); }};
}

// The lowest address of a view, and its bytes from there to the highest.
std::pair<std::byte*, std::int64_t> extent_of(const View& view) {
  auto* start = static_cast<std::byte*>(view.data());
  std::int64_t bytes = size_of(view.dtype());
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    const std::int64_t reach =
        (view.shape()[axis] - 1) * view.strides()[axis] * size_of(view.dtype());
    start += std::min<std::int64_t>(reach, 0);
    bytes += std::abs(reach);
  }
  return {start, bytes};
}

// One byte of each element on the diagonals.
[[gnu::noinline]] void touch_diagonals(volatile char* data, std::int64_t matrices,
                                       std::int64_t matrix_bytes, std::int64_t length,
                                       std::int64_t step) {
  for (std::int64_t matrix = 0; matrix < matrices; ++matrix) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < length; ++i) data[matrix * matrix_bytes + i * step] = 1;
  }
}

Runner diagonal(const Workload& workload) {
  const View& out = workload.out();
  const std::int64_t columns = out.shape().back();
  const std::int64_t rows = *(out.shape().end() - 2);
  const std::int64_t size = size_of(out.dtype());
  return
      [=, data = static_cast<char*>(out.data()), matrices = workload.elements() / rows / columns] {
        touch_diagonals(data, matrices, rows * columns * size, std::min(rows, columns),
                        (columns + 1) * size);
      };
}

std::vector<Runner> move_formulations(const Workload& workload) {
  const Case& description = workload.description;
  if (description.operation.op == Operator::eye_diagonal) return {diagonal(workload)};
  std::byte* const out = extent_of(workload.out()).first;
  const std::int64_t bytes = extent_of(workload.out()).second;
  // One line less, since the last loads reach past their step.
  const std::int64_t lines = std::max<std::int64_t>(bytes / line - 1, 0);
  const auto stream = [&](const std::pair<std::byte*, std::int64_t>& extent,
                          std::int64_t offset = 0) {
    // An input much smaller than the output stays in cache.
    const std::int64_t step = (extent.second + line / 8) * line / bytes;
    return step < line / 2 ? Stream{out, 0}
                           : Stream{extent.first + offset, std::min(step, 2 * line)};
  };
  if (description.operation.op == Operator::eye) {
    std::vector<Runner> fills = moves(out, lines);
    fills.emplace_back([=] { std::memset(out, 0, static_cast<std::size_t>(bytes)); });
    return fills;
  }
  if (description.in_place) {
    // Only the columns that come from planes 1 and 2 are copied.
    const Sections& sections = description.operation.sections;
    const std::int64_t copied = bytes / workload.out().shape().back() * (sections[1] + sections[2]);
    return {[=] { std::memcpy(out, out + bytes, static_cast<std::size_t>(copied)); }};
  }
  if (description.operation.op == Operator::interleaved_mrope) {
    const View& x = workload.input(0);
    const std::pair plane(static_cast<std::byte*>(x.data()), bytes);
    const std::int64_t apart = x.strides()[0] * size_of(x.dtype());
    // Where a column is a run in memory, only its own plane is read.
    if (x.strides().back() != 1) return moves(out, lines, stream(plane));
    return moves(out, lines, stream(plane), stream(plane, apart), stream(plane, 2 * apart));
  }
  const Stream first = stream(extent_of(workload.input(0)));
  if (workload.inputs() == 1) return moves(out, lines, first);
  return moves(out, lines, first, stream(extent_of(workload.input(1))));
}

[[gnu::noinline]] void divide(std::int64_t elements) {
  static volatile float seed = 1.37F;
  Vector divisor = Vector{} + seed;
  Bits all{};
  for (std::int64_t i = 0; i < elements; i += 8) {
    all ^= reinterpret_cast<Bits>(1.0F / divisor);
    divisor = reinterpret_cast<Vector>(reinterpret_cast<Bits>(divisor) + 1);
  }
  static volatile long long sink = 0;
  sink = sink ^ all[0] ^ all[1] ^ all[2] ^ all[3];
}

std::vector<Runner> divider_formulations(const Workload& workload) {
  const Operator op = workload.description.operation.op;
  if ((op != Operator::inv && op != Operator::atan_grad) || workload.out().dtype() == DType::int32)
    return {};
  return {[elements = workload.elements()] { divide(elements); }};
}

[[maybe_unused]] const bool registered = [] {
  peers().push_back({"move", "", move_formulations, nullptr, false});
  peers().push_back({"divide", "", divider_formulations, nullptr, false});
  return true;
}();

}  // namespace
}  // namespace exactops::bench
