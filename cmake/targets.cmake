# Settings that all of the project's targets share.

include(CheckCXXCompilerFlag)
# Some compilers take the flag with a warning that they ignore it.
block()
  set(CMAKE_REQUIRED_FLAGS -Werror)
  check_cxx_compiler_flag(-fstack-clash-protection EXACTOPS_HAS_STACK_PROBES)
endblock()

# 32-bit x86 defaults to the x87's excess precision, which would round twice.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__i386__ "" EXACTOPS_HAS_X87_ARITHMETIC)

# exactops_compile(TARGET [OPERATORS | UNOPTIMISED]) sets the flags for our own sources. None of them
# reaches a user's. Only the operators gain by -O3, so any other target gets -O2. UNOPTIMISED is for
# code whose speed nobody notices, such as a report, and makes it quicker to build.
function(exactops_compile target)
  cmake_parse_arguments(PARSE_ARGV 1 is "OPERATORS;UNOPTIMISED" "" "")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    COMPILE_WARNING_AS_ERROR ${EXACTOPS_WARNINGS_AS_ERRORS}
    # The sources become one translation unit, since most of a small file's time goes to its headers.
    UNITY_BUILD ${EXACTOPS_UNITY_BUILD}
    UNITY_BUILD_BATCH_SIZE 0)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /fp:precise /utf-8)
  else()
    # These come after a parent's flags, so they undo its -Ofast (F1, F4).
    target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off
      -Wall -Wextra -Wpedantic -Wconversion -Wno-psabi)
    # In a unity build, plain -Wshadow would take a name in one file to shadow one in another.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>)
    # Clang warns of a Highway region that holds only explicit instantiations.
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
      target_compile_options(${target} PRIVATE -Wno-pragma-clang-attribute)
    endif()
  endif()
  # On a stack that is too small, a large frame must fault at the guard page and not jump over it.
  # Windows compilers always probe.
  if(EXACTOPS_HAS_STACK_PROBES AND NOT WIN32)
    target_compile_options(${target} PRIVATE -fstack-clash-protection)
  endif()
  if(EXACTOPS_HAS_X87_ARITHMETIC)
    target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse)
  endif()
  # GCC for Windows spills AVX registers with aligned moves, to a stack that it does not align.
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
  if(MSVC)
    return()
  endif()
  if(NOT is_OPERATORS)
    set(level $<$<CONFIG:Release>:-O2>)
    if(is_UNOPTIMISED)
      # Fortification needs the optimiser, and glibc warns if it is asked for without.
      set(level -O0 -U_FORTIFY_SOURCE)
    endif()
    # tools/matrix.sh sets the variable, in builds that test a platform or an optimiser.
    target_compile_options(${target} PRIVATE ${level} ${EXACTOPS_FLAGS_OUTSIDE_OPERATORS})
  endif()
endfunction()

# Gives a library its name exactops::NAME, in the build tree and when installed.
function(exactops_publish target name)
  add_library(exactops::${name} ALIAS ${target})
  # Compatibility is at source level, so each minor release has its own soname.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    POSITION_INDEPENDENT_CODE ON
    WINDOWS_EXPORT_ALL_SYMBOLS ON)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY" AND LINUX)
    # Hidden visibility alone would still export the standard library's templates.
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
endfunction()
