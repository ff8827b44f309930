// The microkernels that copy between layouts.
// Highway includes this file once for each target.

#include <cstdint>

#include "backends/simd/copy/copy-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template void copy_block<std::uint8_t>(const Block&);
template void copy_block<std::uint16_t>(const Block&);
template void copy_block<std::uint32_t>(const Block&);
template void copy_block<std::uint64_t>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
