// Every public header includes this, directly or not, before any code of its own.
#pragma once

// Without /Zc:__cplusplus, MSVC gives its standard only in _MSVC_LANG.
#if __cplusplus <= 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG <= 201703L)
#error "exactops needs C++20 or later: compile this file with -std=c++20"
// GCC and Clang go on after an #error, and would bury it under hundreds. A missing file stops them.
#include "stopping, since exactops needs C++20"
#endif
