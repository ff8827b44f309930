#include "verify/run/guard.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "verify/base/wording.hpp"
#include "verify/generate/values.hpp"

namespace exactops::verify {

void fill_guard(std::span<std::byte> bytes, std::size_t tensor, std::size_t position) {
  // It is longer than any distance that a report can name, so that a stray read tells where it
  // went. The length is a prime, so that no tile's stride meets the same bytes again.
  static const std::vector<std::byte> pattern = [] {
    std::vector<std::byte> made(1048573);
    Random random(0, 0);
    for (std::byte& byte : made) byte = static_cast<std::byte>(random.between(2, 254));
    return made;
  }();
  for (std::size_t phase = (tensor * 100003 + position) % pattern.size(); !bytes.empty();
       phase = 0) {
    const std::size_t count = std::min(bytes.size(), pattern.size() - phase);
    std::copy_n(pattern.data() + phase, count, bytes.data());
    bytes = bytes.subspan(count);
  }
}

std::optional<Damage> StrayWrites::damage(std::string_view tensor) const {
  std::vector<std::string> places;
  if (before.count != 0) {
    places.push_back(fmt::format("{} before its start, as far as {} back",
                                 counted(before.count, "byte"), grouped(-before.first)));
  }
  if (between.count != 0) {
    places.push_back(fmt::format("{} between its elements, from byte {} to byte {}",
                                 counted(between.count, "byte"), grouped(between.first),
                                 grouped(between.last)));
  }
  if (after.count != 0 && after.count == after.last + 1) {
    places.push_back(fmt::format("{} past its end", counted(after.count, "byte")));
  } else if (after.count != 0) {
    places.push_back(fmt::format(
        "{} past its end, {}", counted(after.count, "byte"),
        after.first == 0
            ? fmt::format("as far as {} on", grouped(after.last + 1))
            : fmt::format("from {} to {} on", grouped(after.first + 1), grouped(after.last + 1))));
  }
  if (places.empty()) return std::nullopt;
  return Damage{&find_cause("out-of-bounds-write"),
                fmt::format("Around {}, the kernel changed {}.", tensor,
                            join(places, std::identity(), "; and "))};
}

}  // namespace exactops::verify
