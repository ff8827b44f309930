#include "verify/rounding/moves.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "verify/base/random.hpp"

namespace exactops::verify {
namespace {

constexpr Bits fraction_mask = (Bits{1} << 52) - 1;
constexpr Bits watermark_mask = (Bits{1} << 24) - 1;

// From 0 to under 1. It leaves the lowest bits for a choice of sign.
double fraction_of(std::uint64_t random) {
  return static_cast<double>(static_cast<std::int64_t>(random >> 11)) * 0x1p-53;
}

double sign_of(std::uint64_t random) { return 1 - 2 * static_cast<int>(random & 1); }

double with_watermark(double value) {
  const Bits rest = std::bit_cast<Bits>(value) & ~watermark_mask;
  return std::bit_cast<double>(rest | (Random::at(rest & fraction_mask, 1) & watermark_mask));
}

}  // namespace

// change(value, random number, input) gives each new value.
template <class Change>
Moves::Tensors Moves::changed(Change change) const {
  Tensors all;
  for (const Formula::Input& input : formula_.inputs) {
    const Tensor& old = *input.values;
    const std::uint64_t stream = Random(draw_, all.size()).next();
    const auto change_parts = [&]<class Part>(Part) {
      WipedTensor tensor = make_wiped({old.dtype(), old.shape()});
      const auto* const from = static_cast<const Part*>(old.data());
      auto* const to = static_cast<Part*>(tensor->data());
      const std::size_t count = static_cast<std::size_t>(old.byte_count()) / sizeof(Part);
      for (std::size_t i = 0; i < count; ++i) {
        const double value = from[i];
        const double moved = change(value, Random::at(stream, i), input);
        // A range's end may have been rounded into the kernel's dtype, and so lie just outside it.
        to[i] = static_cast<Part>(
            std::clamp(moved, std::min(input.low, value), std::max(input.high, value)));
      }
      return tensor;
    };
    all.push_back(old.dtype() == DType::float64     ? change_parts(double{})
                  : old.dtype() == DType::complex64 ? change_parts(float{})
                                                    : input.values);
  }
  return all;
}

Moves::Tensors Moves::unchanged() const {
  Tensors all;
  for (const Formula::Input& input : formula_.inputs) all.push_back(input.values);
  return all;
}

Moves::Tensors Moves::scattered(double size, double least) const {
  const double smallest = least / std::abs(size);
  return changed([=](double value, std::uint64_t random, const Formula::Input&) {
    if (value == 0 || !std::isfinite(value)) return value;
    const double share = sign_of(random) * (1 + fraction_of(random)) / 2;
    return value + size * share * std::max(std::abs(value), smallest);
  });
}

Moves::Tensors Moves::scaled(double size) const {
  return changed([&](double value, std::uint64_t, const Formula::Input& input) {
    const auto number = static_cast<std::uint64_t>(&input - formula_.inputs.data());
    return value * (1 + size * fraction_of(Random(draw_, number).next()));
  });
}

Moves::Tensors Moves::shrunk_alike(double size) const {
  return changed([&](double value, std::uint64_t, const Formula::Input&) {
    const std::uint64_t random = Random(draw_, std::bit_cast<Bits>(std::abs(value))).next();
    return value * (1 - size * (1 + 15 * fraction_of(random)) / 16);
  });
}

Moves::Tensors Moves::sparse(std::uint64_t period) const {
  return changed([=](double value, std::uint64_t random, const Formula::Input& input) {
    if (random % period != 0) return value;
    return value * 0.75 + (value < input.high ? 0x1p-10 : -0x1p-10);
  });
}

Moves::Tensors Moves::flipped(bool at_random) const {
  return changed([=](double value, std::uint64_t random, const Formula::Input& input) {
    const bool may_flip = std::isfinite(value) && -value >= input.low && -value <= input.high;
    return !may_flip ? value : at_random ? value * sign_of(random) : -value;
  });
}

Moves::Tensors Moves::faded(std::size_t input) const {
  return changed([&](double value, std::uint64_t, const Formula::Input& each) {
    return &each == &formula_.inputs[input] ? value * 0x1p-10 : value;
  });
}

Moves::Tensors Moves::remasked(std::optional<std::size_t> input) const {
  return changed([&](double value, std::uint64_t random, const Formula::Input& each) {
    if (input && &each == &formula_.inputs[*input] && random % 16 == 0) return masked_value;
    return value == masked_value ? 0 : value;
  });
}

Moves::Tensors Moves::watermarked() const {
  return changed([](double, std::uint64_t random, const Formula::Input& input) {
    // The part of the range that is nearest to zero.
    const double middle = std::clamp(0.0, input.low, input.high);
    const double low = std::max(input.low, middle - 1);
    const double high = std::min(input.high, middle + 1);
    return with_watermark(low + (high - low) * fraction_of(random));
  });
}

bool has_watermark(double value) {
  return std::bit_cast<Bits>(value) == std::bit_cast<Bits>(with_watermark(value));
}

Formula::Tensors with_floats_as(DType dtype, Formula::Tensors tensors) {
  for (WipedTensor& tensor : tensors) {
    if (is_real_float(tensor->dtype())) tensor = converted(*tensor, dtype);
  }
  return tensors;
}

}  // namespace exactops::verify
