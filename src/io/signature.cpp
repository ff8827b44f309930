#include "io/signature.hpp"

#include <fstream>
#include <string>
#include <string_view>

#include "io/formats.hpp"

namespace exactops::io {
namespace {

// A zip file starts with its first member's header, which has the name's length at 26 and the name
// at 30.
Signature signature_of_zip(std::string_view start) {
  const auto length = static_cast<std::size_t>(from_little_endian(start.substr(26, 2)));
  const std::string_view member = start.substr(30, length);
  if (member.ends_with(".npy")) return Signature::npz;
  const bool from_torch = member.ends_with("/data.pkl") || member.ends_with("/data/0");
  return from_torch ? Signature::torch_save : Signature::none;
}

}  // namespace

Signature signature_of(const std::filesystem::path& path) {
  // A shorter file reads as if zeros followed it.
  std::string buffer(1024, '\0');
  std::ifstream(path, std::ios::binary).read(buffer.data(), std::ssize(buffer));
  const std::string_view start = buffer;

  if (start.starts_with(npy_magic)) return Signature::npy;
  if (start.starts_with("PK\3\4")) return signature_of_zip(start);
  // Before PyTorch 1.6, the file was a series of pickles, the first of which holds this number.
  constexpr std::string_view torch_magic = "\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
  if (start.substr(0, 32).find(torch_magic) != std::string_view::npos) return Signature::torch_save;
  const bool has_json_header = start[8] == '{' && from_little_endian(start.substr(4, 4)) == 0;
  return has_json_header ? Signature::safetensors : Signature::none;
}

}  // namespace exactops::io
