// What a file is by its first bytes, whatever its name. This explains refusals and protects files
// from being replaced; only the name picks a reader.
#pragma once

#include <filesystem>

namespace exactops::io {

enum class Signature { none, npy, npz, safetensors, torch_save };

// `none` also for a file that cannot be read. The file must be regular.
Signature signature_of(const std::filesystem::path& path);

}  // namespace exactops::io
