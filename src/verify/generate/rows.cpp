#include "verify/generate/rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <tuple>

#include "core/sizes.hpp"
#include "verify/base/random.hpp"
#include "verify/signature/answers.hpp"

namespace exactops::verify {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

// Nearly normal, with mean 0 and variance 1. It is a sum of four uniform numbers, since a library's
// log and cos differ between platforms.
double draw_normal(Random& random) {
  constexpr std::uint64_t low_half = 0xFFFFFFFF;
  constexpr double root_of_3 = 1.7320508075688772;
  const std::uint64_t a = random.next();
  const std::uint64_t b = random.next();
  const auto sum =
      static_cast<std::int64_t>((a >> 32) + (a & low_half) + (b >> 32) + (b & low_half));
  return (static_cast<double>(sum) * 0x1p-32 - 2) * root_of_3;
}

// From 2^exponent to twice that, of either sign.
double draw_of_exponent(int exponent, Random& random) {
  const double size = std::ldexp(1 + random.between(0, 1023) / 1024.0, exponent);
  return random.below(2) == 0 ? size : -size;
}

// A part of the row that leaves at least one element out: a start, an end or a middle.
std::span<double> draw_run(std::span<double> row, Random& random) {
  if (row.size() < 2) return {};
  // Long runs are the likelier, since they cover a kernel's whole tile.
  const std::size_t first_draw = random.below(row.size() - 1);
  const std::size_t length = 1 + std::max(first_draw, random.below(row.size() - 1));
  const std::size_t room = row.size() - length;
  const std::array starts{std::size_t{0}, room, random.below(room + 1)};
  return row.subspan(starts[random.below(starts.size())], length);
}

void set_ties(std::span<double> row, const std::vector<double>& thresholds, Random& random) {
  const bool has_thresholds = !thresholds.empty() && random.below(3) != 0;
  for (double& value : row) {
    value = random.between(-4, 4) / 2.0;
    if (!has_thresholds || random.below(2) == 0) continue;
    const double threshold = random.pick(thresholds);
    value = random.below(4) == 0 ? 0 - threshold : threshold;
  }
}

class FloatRows {
 public:
  FloatRows(const RowRecipe& recipe, int fraction_bits)
      : recipe_(recipe),
        // Beyond that, the dtype would round a row to one value.
        largest_mean_exponent_(std::clamp(fraction_bits + 2, 4, 12)),
        first_turn_(Random(recipe.shared_seed, ~std::uint64_t{0}).below(mixed_kinds)),
        // A row of zeros makes many operators divide 0 by 0, which drops the whole case.
        has_zero_rows_(recipe.kind == RowKind::zero_runs && first_turn_ % 2 == 0) {}

  void fill(std::span<double> row, std::uint64_t number) const {
    Random shared(recipe_.shared_seed, number);
    Random own(recipe_.own_seed, number);
    for (double& value : row) value = draw_normal(own);
    const auto change_each = [&](auto change) {
      std::transform(row.begin(), row.end(), row.begin(), change);
    };
    const RowKind kind = recipe_.kind != RowKind::mixed
                             ? recipe_.kind
                             : static_cast<RowKind>((first_turn_ + number) % mixed_kinds);
    switch (kind) {
      case RowKind::scaled_down:
      case RowKind::scaled_up: {
        const double scale = std::ldexp(
            1.0, kind == RowKind::scaled_up ? shared.between(3, 10) : shared.between(-12, -4));
        return change_each([&](double value) { return value * scale; });
      }
      case RowKind::large_mean: {
        // A group norm reduces over several rows, so in some cases all rows have the same mean.
        const bool has_one_mean = recipe_.kind == RowKind::large_mean && first_turn_ % 2 == 1;
        if (has_one_mean) shared = Random(recipe_.shared_seed, 0);
        const int first_draw =
            shared.between(has_one_mean ? largest_mean_exponent_ - 2 : 4, largest_mean_exponent_);
        const int exponent = std::max(first_draw, shared.between(4, largest_mean_exponent_));
        const double mean = draw_of_exponent(exponent, shared);
        return change_each([&](double value) { return value + mean; });
      }
      case RowKind::constant: return std::fill(row.begin(), row.end(), double{row[0]});
      case RowKind::zero_runs: {
        const bool is_whole = has_zero_rows_ && number % 3 == 0;
        const std::span<double> run = is_whole ? row : draw_run(row, shared);
        return std::fill(run.begin(), run.end(), 0.0);
      }
      case RowKind::spike: {
        const std::array places{std::size_t{0}, row.size() - 1, own.below(row.size())};
        const std::size_t place = places[own.below(places.size())];
        row[place] = draw_of_exponent(own.between(4, 9), own);
        return;
      }
      case RowKind::ties: return set_ties(row, recipe_.thresholds, own);
      // No value is so small that a 16-bit dtype would round it to zero.
      case RowKind::positive:
        return change_each([](double value) { return std::abs(value) + 0x1p-6; });
      case RowKind::masked: {
        // An online softmax is at risk when its first tiles hold only -inf, so some rows start so.
        // Tiles can be of any size, and therefore a long row keeps only its last element.
        const bool is_at_start = number % 4 == 0;
        const std::span<double> run =
            is_at_start ? row.first(row.size() > 1024 ? row.size() - 1 : row.size() * 7 / 8)
                        : draw_run(row, own);
        const bool is_scattered = !is_at_start && own.below(3) == 0;
        for (double& value : run) value = is_scattered && own.below(2) == 0 ? value : -infinite;
        return;
      }
      default: return;
    }
  }

 private:
  static constexpr auto mixed_kinds = static_cast<std::size_t>(RowKind::masked);

  const RowRecipe& recipe_;
  int largest_mean_exponent_;
  std::size_t first_turn_;
  bool has_zero_rows_;
};

// Up to about `wanted` places in a line: both ends, and then both sides of each boundary between
// blocks, from the largest blocks down.
std::vector<std::int64_t> block_edges(std::int64_t length, std::int64_t wanted) {
  std::vector<std::int64_t> places{length - 1, 0};
  for (auto block = static_cast<std::int64_t>(std::bit_floor(magnitude(length))); block > 1;
       block /= 2) {
    for (std::int64_t at = block; at < length && std::ssize(places) < wanted; at += 2 * block)
      places.insert(places.end(), {at, at - 1});
  }
  return places;
}

// A maximum depends on one element. If a kernel skips one at the edge of a block, chance alone
// would seldom put the maximum of a long line there.
void set_peaks(std::span<double> values, const Shape& shape, std::uint64_t seed) {
  std::int64_t length = 1;
  std::int64_t stride = 1;
  for (std::int64_t step = std::ssize(values); const std::int64_t size : shape) {
    step /= size;
    if (size >= length) std::tie(length, stride) = std::pair(size, step);
  }
  const std::int64_t lines = std::ssize(values) / length;
  const std::vector<std::int64_t> places = block_edges(length, lines);
  Random random(seed, 0);
  for (std::int64_t line = 0; line < lines; ++line) {
    const auto at = [&](std::int64_t turn) -> double& {
      const std::int64_t place = places[static_cast<std::size_t>(turn) % places.size()];
      return values[static_cast<std::size_t>((line / stride * length + place) * stride +
                                             line % stride)];
    };
    // Normal values stay below 4. The positive peak is also the largest in magnitude.
    at(line + 1) = -std::abs(draw_of_exponent(2, random));
    at(line) = std::abs(draw_of_exponent(3, random));
  }
}

// Random bits that follow from the value alone, so that equal values stay equal.
std::uint64_t bits_from(double value) { return Random::at(std::bit_cast<std::uint64_t>(value), 1); }

// One value in this many takes each end of a range.
constexpr std::uint64_t values_per_end = 32;

// The value of the dtype that is nearest to `end` on the side where the range lies.
double end_within(const ElementType& type, double end, bool is_low) {
  if (std::isinf(end)) return end;
  const Bits nearest = round_once(end, type.dtype);
  const double value = type.to_double(nearest);
  if (is_low ? value >= end : value <= end) return value;
  // The next value has the bits one up or one down, depending on the sign.
  return type.to_double(is_low == (end > 0) ? nearest + 1 : nearest - 1);
}

// A value of a special kind of row stays as it is, if it lies inside the range.
double into_range(double value, const Interval& range, RowKind kind) {
  const auto [low, high] = range;
  const bool is_bounded = std::isfinite(high - low);
  if (value >= low && value <= high && (!is_bounded || kind != RowKind::normal)) return value;
  const std::uint64_t bits = bits_from(value);
  if (!is_bounded) {
    const double distance = std::isfinite(value) ? std::abs(value) : 1;
    return value < low ? std::min(low + distance, high) : std::max(high - distance, low);
  }
  if (bits % values_per_end < 2) return bits % values_per_end == 0 ? low : high;
  return std::min(low + static_cast<double>(bits >> 11) * 0x1p-53 * (high - low), high);
}

bool store_floats(std::span<double> values, Tensor& tensor, const RowRecipe& recipe) {
  const DType dtype = tensor.dtype() == DType::complex64   ? DType::float32
                      : tensor.dtype() == DType::complex32 ? DType::float16
                                                           : tensor.dtype();
  const ElementType type(dtype);
  if (recipe.range) {
    const Interval range{end_within(type, recipe.range->first, true),
                         end_within(type, recipe.range->second, false)};
    if (!(range.first <= range.second)) return false;
    for (double& value : values) value = into_range(value, range, recipe.kind);
  }
  const double least_normal = type.to_double(type.format.hidden_bit());
  for (double& value : recipe.avoids_subnormals ? values : std::span<double>()) {
    if (value != 0 && std::abs(value) < least_normal) value = std::copysign(least_normal, value);
  }
  const WipedTensor parts =
      converted(ConstView(values.data(), DType::float64, {std::ssize(values)}), dtype);
  std::memcpy(tensor.data(), parts->data(), static_cast<std::size_t>(tensor.byte_count()));
  return true;
}

bool store_integers(std::span<const double> values, Tensor& tensor, const RowRecipe& recipe) {
  const ElementType type(tensor.dtype());
  auto [low, high] = integer_limits(tensor.dtype());
  if (recipe.range) {
    const auto [first, last] = *recipe.range;
    if (std::ceil(first) > std::min(last, static_cast<double>(high)) ||
        last < static_cast<double>(low))
      return false;
    low = type.rank(round_once(std::ceil(first), type.dtype));
    high = type.rank(round_once(std::floor(last), type.dtype));
  }
  // It wraps around to 0 for the whole of int64.
  const std::uint64_t count = static_cast<Bits>(high) - static_cast<Bits>(low) + 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = bits_from(values[i]);
    const std::uint64_t other_bits = Random::at(bits, 1);
    Bits value = static_cast<Bits>(low) + (count == 0 ? other_bits : other_bits % count);
    if (bits % values_per_end < 2)
      value = static_cast<Bits>(bits % values_per_end == 0 ? low : high);
    if (values[i] == 0) value = static_cast<Bits>(std::clamp<std::int64_t>(0, low, high));
    type.store(tensor.data(), static_cast<std::int64_t>(i), value);
  }
  return true;
}

}  // namespace

bool fill_rows(Tensor& tensor, const RowRecipe& recipe) {
  if (tensor.element_count() == 0) return true;
  const ElementType type(tensor.dtype());
  const WipedTensor wide = make_wiped({DType::float64, {tensor.element_count() * type.parts}});
  const std::span<double> values = wide->elements<double>();
  const auto length =
      static_cast<std::size_t>((tensor.shape().empty() ? 1 : tensor.shape().back()) * type.parts);
  const FloatRows rows(recipe, type.format.fraction_bits);
  for (std::size_t row = 0; row * length < values.size(); ++row)
    rows.fill(values.subspan(row * length, length), row);
  if (recipe.kind == RowKind::peaks) set_peaks(values, tensor.shape(), recipe.own_seed);
  return type.is_float() ? store_floats(values, tensor, recipe)
                         : store_integers(values, tensor, recipe);
}

}  // namespace exactops::verify
