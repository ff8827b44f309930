// Marks what a shared build exports. Everything else in it is hidden.
#pragma once

#include <exactops/semantics/detail/standard.hpp>

#if !defined(_WIN32)
#define EXACTOPS_API [[gnu::visibility("default")]]
#else
// CMake's WINDOWS_EXPORT_ALL_SYMBOLS does the work there.
#define EXACTOPS_API
#endif
