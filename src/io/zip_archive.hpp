// Reads the members of a zip file, through libzip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <vector>

namespace exactops::io {

// Throws Error when it meets damage, and on reading the last byte if the checksum is wrong.
struct ZipMember {
  std::unique_ptr<std::istream> stream;
  // The archive's claim, which has been checked to be possible for the archive's size.
  std::uint64_t size;
};

class ZipArchive {
 public:
  // `file` must outlive the archive and its members. A member may outlive the archive.
  ZipArchive(std::istream& file, std::uint64_t size);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] ZipMember open(std::size_t index) const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace exactops::io
