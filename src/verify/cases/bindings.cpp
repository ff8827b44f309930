#include "verify/cases/bindings.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "verify/base/wording.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// Most cases take a few milliseconds. A few are larger, so that several dimensions exceed a tile.
constexpr SizeLimits modest_limits{1 << 17, 1 << 13};
constexpr SizeLimits usual_limits{1 << 21, 1 << 16};
constexpr SizeLimits large_limits{1 << 24, 1 << 19};
// There is room for 65,537 rows of 64. A float64 tensor over all dimensions takes 128 MB.
constexpr SizeLimits long_limits{1 << 24, 5 << 20};
// Every dimension should exceed 1,024 once, even one that counts twice beside a head of 128.
constexpr SizeLimits first_long_limits{5 << 25, 5 << 20};
constexpr SizeLimits deep_limits{1 << 27, 1 << 25};
// The limits are at least this multiple of what the smallest binding needs.
constexpr double least_growth = 16;

// Above the largest block, above four of them, a real model's width, and above a grid's 65,535.
constexpr std::array<std::int64_t, 4> long_sizes{1025, 4099, 14336, 65537};
constexpr std::array<std::int64_t, 3> deep_sizes{131072, 262147, 1048583};
// The most telling come first, since many dimensions leave room for only some.
constexpr std::array<std::int64_t, 33> telling_sizes{
    1,  33, 128, 257, 2,   64,  1024, 129, 17,   65,  31,   513,  32, 127, 256, 2049, 8,
    63, 4,  255, 16,  512, 511, 4096, 9,   1023, 769, 2048, 2047, 15, 97,  7,   3};
// The sizes of the other dimensions, while one is varied.
constexpr std::array<std::int64_t, 8> small_sizes{3, 5, 2, 7, 6, 11, 4, 13};

constexpr std::size_t boundary_bindings = 88;
constexpr std::size_t standard_bindings = 150;
constexpr std::size_t deep_bindings = 600;
constexpr std::size_t smoke_bindings = 16;
// One drawn binding in this many is a large one.
constexpr std::size_t drawn_per_large = 12;
// A longer list in `dims` is treated like a range, and not each of its sizes is tried.
constexpr std::int64_t most_listed_sizes = 32;
// Where `dims` makes every case large, the list ends once its cases have had this many elements for
// each binding that was wanted.
constexpr double elements_per_binding = 1 << 18;

}  // namespace

Bindings::Bindings(const Signature& signature, std::int64_t max_elements)
    : signature_(signature),
      dimensions_(signature.dimensions),
      max_elements_(static_cast<double>(max_elements)),
      counts_twice_(dimensions_.size()),
      smallest_(dimensions_.size()) {
  // Empty tensors are tried too if `dims` allows them, but other bindings do not start from them.
  for (std::size_t k = 0; k < dimensions_.size(); ++k) smallest_[k] = dimensions_[k].number_of(1);
  if (!repair(smallest_, std::nullopt)) {
    const Binding nearest = binding_of(smallest_);
    signature.blame(fmt::format("has no sizes that suit all of its tensors. With {}, {}",
                                binding_text(signature, nearest),
                                shortfall_of(signature, nearest).reason));
  }
  const SizeLimits least = measure(binding_of(smallest_));
  if (least.elements > max_elements_) {
    refuse(ErrorCode::argument,
           "sweep: a tensor may have {}, and the smallest case of {} needs {:.0f}, with {}",
           counted(max_elements, "element"), signature.name, least.elements,
           binding_text(signature, binding_of(smallest_)));
  }
  least_limits_ = {least.product * least_growth, least.elements * least_growth};
}

Binding Bindings::binding_of(const Numbers& numbers) const {
  Binding binding;
  for (std::size_t k = 0; k < numbers.size(); ++k)
    binding.push_back(dimensions_[k].size_at(numbers[k]));
  return binding;
}

SizeLimits Bindings::measure(const Binding& binding) const {
  SizeLimits needed{1, 0};
  for (std::size_t k = 0; k < binding.size(); ++k) {
    const auto size = static_cast<double>(std::max<std::int64_t>(binding[k], 1));
    needed.product *= counts_twice_[k] ? size * size : size;
  }
  for (std::size_t k = 0; k < signature_.tensor_count(); ++k) {
    double elements = 1;
    for (const AxisFormula& axis : signature_.tensor(k).axes)
      elements *= static_cast<double>(axis.size(binding));
    needed.elements = std::max(needed.elements, elements);
  }
  return needed;
}

double Bindings::shortfall(const Numbers& numbers) const {
  return shortfall_of(signature_, binding_of(numbers)).amount;
}

bool Bindings::is_within(const Numbers& numbers, SizeLimits limits) const {
  const SizeLimits needed = measure(binding_of(numbers));
  return needed.product <= std::max(limits.product, least_limits_.product) &&
         needed.elements <= std::max(limits.elements, least_limits_.elements) &&
         needed.elements <= max_elements_;
}

// Doubles or halves one dimension at a time, whichever helps most, until the binding is possible.
bool Bindings::repair(Numbers& numbers, std::optional<std::size_t> fixed) const {
  for (double missing = shortfall(numbers); missing > 0;) {
    Numbers best = numbers;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      const std::int64_t last = dimensions_[k].count() - 1;
      for (const std::int64_t number : {std::min(2 * numbers[k] + 1, last), numbers[k] / 2}) {
        Numbers changed = numbers;
        changed[k] = number;
        const double left = k == fixed ? missing : shortfall(changed);
        if (left >= missing) continue;
        missing = left;
        best = changed;
      }
    }
    if (best == numbers) return false;
    numbers = best;
  }
  return true;
}

// Halves the longest dimension that can be halved, until the binding is within the limits.
bool Bindings::cut_down(Numbers& numbers, std::optional<std::size_t> fixed,
                        SizeLimits limits) const {
  while (!is_within(numbers, limits)) {
    std::optional<std::size_t> longest;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      Numbers halved = numbers;
      halved[k] = std::midpoint(smallest_[k], numbers[k]);
      if (k == fixed || halved[k] >= numbers[k] || shortfall(halved) > 0) continue;
      if (!longest || numbers[k] > numbers[*longest]) longest = k;
    }
    if (!longest) return false;
    numbers[*longest] = std::midpoint(smallest_[*longest], numbers[*longest]);
  }
  return true;
}

// Gives dimensions of equal size the next sizes, so that exchanging two of them shows.
void Bindings::separate(Numbers& numbers, std::optional<std::size_t> fixed,
                        SizeLimits limits) const {
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const auto is_shared = [&](const Binding& binding) {
      return std::count(binding.begin(), binding.end(), binding[k]) > 1;
    };
    Numbers changed = numbers;
    while (k != fixed && is_shared(binding_of(changed)) && changed[k] + 1 < dimensions_[k].count())
      ++changed[k];
    if (is_within(changed, limits) && shortfall(changed) == 0) numbers = changed;
  }
}

std::optional<Binding> Bindings::fit(Numbers numbers, std::optional<std::size_t> fixed,
                                     SizeLimits limits, bool sizes_differ) const {
  if (!repair(numbers, fixed) || !cut_down(numbers, fixed, limits)) return std::nullopt;
  if (sizes_differ) separate(numbers, fixed, limits);
  return binding_of(numbers);
}

std::optional<Binding> Bindings::with_size(std::size_t dimension, std::int64_t size,
                                           std::size_t turn, SizeLimits limits) const {
  Numbers numbers;
  for (const NamedDimension& each : dimensions_) {
    if (numbers.size() == dimension) {
      numbers.push_back(each.number_of(size));
      continue;
    }
    const std::int64_t first = each.number_of(1);
    const std::int64_t step = small_sizes[turn++ % small_sizes.size()] - 1;
    numbers.push_back(first + step % (each.count() - first));
  }
  return fit(numbers, dimension, limits);
}

std::optional<Binding> Bindings::alone(std::size_t dimension, std::int64_t size,
                                       SizeLimits limits) const {
  Numbers numbers = smallest_;
  numbers[dimension] = dimensions_[dimension].number_of(size);
  return fit(numbers, dimension, limits, false);
}

std::optional<Binding> Bindings::drawn(std::uint64_t turn, int most_octaves,
                                       SizeLimits limits) const {
  Random random(static_cast<std::uint64_t>(most_octaves), turn);
  Numbers numbers;
  for (const NamedDimension& each : dimensions_) {
    const int power = 1 << random.between(1, most_octaves);
    // Half of the sizes are a power of two or one above, and the others are odd.
    const int excess = random.below(2) == 0 ? random.between(0, 1) : random.between(0, power) | 1;
    const bool is_listed = !each.sizes.listed.empty() || each.size_at(0) > 2 * power;
    const auto choices = static_cast<std::size_t>(std::min<std::int64_t>(each.count(), power));
    numbers.push_back(
        is_listed ? std::max(static_cast<std::int64_t>(random.below(choices)), each.number_of(1))
                  : each.number_of(power + excess));
  }
  return fit(numbers, std::nullopt, limits);
}

Binding Bindings::modest(std::size_t turn) const {
  return drawn(turn, 7, modest_limits).value_or(binding_of(smallest_));
}

std::vector<Binding> Bindings::with_several_blocks() const {
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < dimensions_.size(); ++k) {
    if (dimensions_[k].size_at(dimensions_[k].count() - 1) < long_sizes[0]) continue;
    std::optional<Binding> binding = with_size(k, long_sizes[1], 1, usual_limits);
    if (!binding) binding = with_size(k, long_sizes[0], 1, large_limits);
    if (binding) bindings.push_back(*binding);
  }
  return bindings;
}

std::vector<Binding> Bindings::with_many_long_lines() const {
  // 4,099 elements have 66 edges between blocks of 128.
  constexpr std::int64_t lines = 67;
  std::vector<Binding> bindings;
  for (std::size_t k = 0; k < dimensions_.size(); ++k) {
    Numbers numbers;
    for (const NamedDimension& each : dimensions_)
      numbers.push_back(each.number_of(numbers.size() == k ? long_sizes[1] : lines));
    if (dimensions_[k].size_at(numbers[k]) <= lines) continue;
    if (const auto binding = fit(numbers, k, {usual_limits.product, large_limits.elements}))
      bindings.push_back(*binding);
  }
  return bindings;
}

// The bindings that no budget removes.
std::vector<std::optional<Binding>> Bindings::essential(Effort effort) const {
  std::vector<std::optional<Binding>> all{binding_of(smallest_), modest(0)};
  for (std::size_t k = 0; k < dimensions_.size(); ++k) {
    const NamedDimension& dimension = dimensions_[k];
    // Where the others can stay small, they are. Otherwise they shrink to make room.
    const auto add = [&](std::int64_t size, SizeLimits limits) {
      const std::optional<Binding> cheap = with_size(k, size, 0, large_limits);
      all.push_back(cheap ? cheap : alone(k, size, limits));
    };
    add(long_sizes[0], first_long_limits);
    // One term of 1,025 can hide in the rounding of a 16-bit sum, and three quarters cannot.
    if (effort == Effort::smoke) {
      all.push_back(with_size(k, long_sizes[1], 0, usual_limits));
      continue;
    }
    for (const std::int64_t size : std::span(long_sizes).subspan(1)) add(size, long_limits);
    add(0, long_limits);
    const bool is_short_list = dimension.count() <= most_listed_sizes;
    for (std::int64_t i = 0; is_short_list && i < dimension.count(); ++i)
      add(dimension.size_at(i), {unlimited, unlimited});
    if (effort != Effort::deep) continue;
    for (const std::int64_t size : long_sizes) add(size, deep_limits);
    for (const std::int64_t size : deep_sizes) add(size, deep_limits);
  }
  return all;
}

std::vector<Binding> Bindings::for_shapes(Effort effort) const {
  const std::size_t wanted = effort == Effort::smoke  ? smoke_bindings
                             : effort == Effort::deep ? deep_bindings
                                                      : standard_bindings;
  std::vector<Binding> bindings;
  double elements_left = elements_per_binding * static_cast<double>(wanted);
  const auto add = [&](const std::optional<Binding>& binding) {
    if (!binding || std::count(bindings.begin(), bindings.end(), *binding) != 0) return;
    bindings.push_back(*binding);
    elements_left -= measure(*binding).elements;
  };
  const auto has_room = [&] { return bindings.size() < wanted && elements_left > 0; };
  for (const std::optional<Binding>& binding : essential(effort)) add(binding);
  // The largest cases must not use up the room of the small ones.
  elements_left = std::max(elements_left, elements_per_binding * static_cast<double>(wanted) / 2);

  const std::size_t count = dimensions_.size();
  const std::size_t boundaries =
      std::min(telling_sizes.size() * count, boundary_bindings * wanted / standard_bindings);
  for (std::size_t i = 0; i < boundaries && has_room(); ++i)
    add(with_size(i % count, telling_sizes[i / count], i, usual_limits));
  // Some kernels have a path for square shapes, and some operators differ there.
  for (const std::int64_t size : {4, 33, 64}) {
    Numbers equal;
    for (const NamedDimension& each : dimensions_) equal.push_back(each.number_of(size));
    if (has_room()) add(fit(equal, std::nullopt, usual_limits, false));
  }
  for (std::size_t i = 0; i < 2 * wanted && has_room(); ++i) {
    const bool is_large = i % drawn_per_large == 0;
    add(drawn(i, is_large ? 11 : 9, is_large ? large_limits : usual_limits));
  }
  std::stable_sort(bindings.begin(), bindings.end(), [&](const Binding& a, const Binding& b) {
    return measure(a).elements < measure(b).elements;
  });
  return bindings;
}

}  // namespace exactops::verify
