#include "verify/files/manifest.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>

#include "core/text.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/paths.hpp"
#include "verify/base/element.hpp"
#include "verify/base/random.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t empty_digest = 0xCBF29CE484222325;

// The files in a case's directory, and those one level down, since many harnesses write to a folder
// such as output/. The paths are relative to the directory. Other cases' directories are left out.
std::vector<fs::path> files_around_case(const fs::path& directory) {
  std::vector<fs::path> names;
  std::error_code ignored;
  fs::recursive_directory_iterator entry(directory,
                                         fs::directory_options::skip_permission_denied |
                                             fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    if (entry->is_regular_file(ignored)) {
      names.push_back(entry->path().lexically_relative(directory));
    } else if (entry.depth() > 0 || fs::exists(entry->path() / "case.json", ignored)) {
      entry.disable_recursion_pending();
    }
  }
  return names;
}

std::string checksum_of_file(const fs::path& directory, const fs::path& name) {
  std::uint64_t digest = empty_digest;
  for (const char8_t c : name.generic_u8string()) digest = add_to_digest(digest, c);
  std::ifstream stream(directory / name, std::ios::binary);
  while (stream) {
    constexpr std::int64_t block_bytes = 1 << 14;
    std::vector<std::uint64_t> words(block_bytes / 8);
    stream.read(reinterpret_cast<char*>(words.data()), block_bytes);
    io::reverse_each_word(reinterpret_cast<std::byte*>(words.data()), block_bytes,
                          io::native_big_endian_word(DType::int64));
    for (const std::uint64_t word : words) digest = add_to_digest(digest, word);
    digest = add_to_digest(digest, magnitude(stream.gcount()));
  }
  return fmt::format("{:016x}", digest);
}

}  // namespace

bool Manifest::is_stale(const fs::path& directory, const fs::path& file) const {
  if (earlier_outputs.empty()) return has_earlier_time(file);
  return std::ranges::any_of(files_around_case(directory), [&](const fs::path& name) {
    return io::is_same_file(directory / name, file) &&
           std::ranges::count(earlier_outputs, checksum_of_file(directory, name)) != 0;
  });
}

bool Manifest::has_earlier_time(const fs::path& file) const {
  using std::chrono::nanoseconds;
  std::error_code error;
  const auto time =
      std::chrono::duration_cast<nanoseconds>(fs::last_write_time(file, error).time_since_epoch());
  // tar keeps only whole seconds.
  return !error && std::ranges::any_of(earlier_times, [&](std::int64_t each) {
    return time == nanoseconds(each) ||
           time == std::chrono::floor<std::chrono::seconds>(nanoseconds(each));
  });
}

std::string checksum_of(const Tensor& tensor) {
  const ElementType type(tensor.dtype());
  std::uint64_t digest = empty_digest;
  for (std::int64_t i = 0, count = tensor.element_count(); i < count; ++i) {
    digest = add_to_digest(digest, type.load(tensor.data(), i));
  }
  return fmt::format("{:016x}", digest);
}

std::vector<std::string> checksums_of_possible_outputs(const fs::path& directory,
                                                       const std::vector<std::string>& left_out,
                                                       std::int64_t least_bytes,
                                                       std::int64_t most_bytes) {
  std::vector<std::string> checksums;
  for (const fs::path& name : files_around_case(directory)) {
    if (std::ranges::count(left_out, io::text_of(name)) != 0) continue;
    // A raw file's size is nearly fixed. The other formats add a header or further tensors, and a
    // .npz may be compressed.
    const std::optional<io::Format> format = io::format_of(name);
    const std::uintmax_t size = fs::file_size(directory / name);
    const bool is_too_short = size < magnitude(least_bytes) && format != io::Format::npz;
    const bool is_too_long = size > magnitude(most_bytes) + io::padding_unit &&
                             format.value_or(io::Format::bin) == io::Format::bin;
    if (!is_too_short && !is_too_long) checksums.push_back(checksum_of_file(directory, name));
  }
  std::sort(checksums.begin(), checksums.end());
  return checksums;
}

}  // namespace exactops::verify
