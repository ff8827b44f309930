# Each dependency is the installed package, or else a pinned release that CMake fetches.
include(FetchContent)

# exactops_require(PACKAGE MINIMUM_VERSION GITHUB_PROJECT TAG [OPTION=VALUE...])
function(exactops_require package version project tag)
  # A fetched project sees these as defaults, and nothing outside this function sees them at all.
  foreach(setting IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)$" _ "${setting}")
    set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()
  set(BUILD_TESTING OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  FetchContent_Declare(${package}
    GIT_REPOSITORY https://github.com/${project}.git GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM
    FIND_PACKAGE_ARGS ${version} GLOBAL)
  FetchContent_MakeAvailable(${package})
endfunction()

function(exactops_require_highway)
  if(TARGET hwy::hwy)
    return()
  endif()
  if(NOT TARGET hwy)
    exactops_require(hwy 1.0.3 google/highway 1.0.3
      HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF
      HWY_ENABLE_INSTALL=OFF)
  endif()
  # Built from source, the target has no namespace.
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endfunction()

function(exactops_require_fmt)
  if(NOT TARGET fmt::fmt)
    exactops_require(fmt 9 fmtlib/fmt 9.1.0 FMT_INSTALL=${EXACTOPS_INSTALL})
  endif()
endfunction()

function(exactops_require_json)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    exactops_require(nlohmann_json 3.11 nlohmann/json v3.11.2)
  endif()
endfunction()
