#include "verify/files/manifest.hpp"

#include <algorithm>
#include <chrono>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/paths.hpp"
#include "verify/base/element.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;

nanoseconds since_epoch(fs::file_time_type time) {
  return std::chrono::duration_cast<nanoseconds>(time.time_since_epoch());
}

}  // namespace

bool Manifest::is_from_earlier_run(const fs::path& file) const {
  std::error_code error;
  const nanoseconds time = since_epoch(fs::last_write_time(file, error));
  // tar keeps only whole seconds.
  return !error && std::any_of(earlier_times.begin(), earlier_times.end(), [&](std::int64_t each) {
    return time == nanoseconds(each) ||
           time == std::chrono::floor<std::chrono::seconds>(nanoseconds(each));
  });
}

std::string checksum_of(const Tensor& tensor) {
  const ElementType type(tensor.dtype());
  // FNV-1a on whole elements, with a shift that carries the high bits down. Each step is
  // invertible, so a change to any one element changes the result.
  std::uint64_t hash = 0xCBF29CE484222325;
  for (std::int64_t i = 0, count = tensor.element_count(); i < count; ++i) {
    hash = (hash ^ type.load(tensor.data(), i)) * 0x100000001B3;
    hash ^= hash >> 29;
  }
  return fmt::format("{:016x}", hash);
}

std::vector<std::int64_t> times_of_possible_outputs(const fs::path& directory,
                                                    const std::vector<std::string>& own,
                                                    std::int64_t output_bytes) {
  std::vector<std::int64_t> times;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const std::string name = io::text_of(entry.path().filename());
    const bool is_own = std::find(own.begin(), own.end(), name) != own.end();
    if (is_own || name.starts_with('.') || !entry.is_regular_file()) continue;
    const bool may_be_compressed = io::format_of(entry.path()) == io::Format::npz;
    if (may_be_compressed || entry.file_size() >= magnitude(output_bytes)) {
      times.push_back(since_epoch(entry.last_write_time()).count());
    }
  }
  return times;
}

void date_as_earlier(const fs::path& manifest_file, const Manifest& manifest) {
  if (manifest.earlier_times.empty()) return;
  const fs::file_time_type time(std::chrono::duration_cast<fs::file_time_type::duration>(
      nanoseconds(manifest.earlier_times[0])));
  // A file system that refuses costs only a warning from check.
  std::error_code ignored;
  fs::last_write_time(manifest_file, time, ignored);
}

}  // namespace exactops::verify
