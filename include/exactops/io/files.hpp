// Tensor files: .npy, .npz, raw .bin and .safetensors (docs/files.md). Part of exactops::verify.
#pragma once

#include <filesystem>

#include <exactops/export.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

namespace exactops::io {

// Takes what the command takes: x.npy[@DTYPE], x.bin@DTYPE:SHAPE, x.npz[@NAME] and so on.
// Throws Error, with the file's name and the cause.
EXACTOPS_API Tensor load(const std::filesystem::path& file);

// The extension picks the format. The file appears whole or not at all. One that is read-only, or
// that holds other tensors, is not replaced.
EXACTOPS_API void save(const std::filesystem::path& file, const ConstView& tensor);

}  // namespace exactops::io
