// fmt's compiled part, so that a program which links us needs no fmt. Using fmt as headers alone
// would compile all of this again in every file.
#include <fmt/format-inl.h>

// Templates that fmt's other headers only declare.
namespace fmt::detail {

template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
#if FMT_VERSION < 100000
template void vformat_to(buffer<char>&, string_view, format_args, locale_ref);
#elif FMT_VERSION < 110000
template void vformat_to(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif

}  // namespace fmt::detail
