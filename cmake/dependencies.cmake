# Each dependency is the installed package, or else a pinned release that CMake fetches. An installed
# one is imported into our directory alone, so a parent project can still add its own after us.
include(FetchContent)

# Sets `found`. FetchContent's own switches can rule out the installed package.
macro(exactops_find_installed package version)
  string(TOUPPER ${package} upper)
  set(found OFF)
  if(NOT FETCHCONTENT_TRY_FIND_PACKAGE_MODE STREQUAL "NEVER" AND NOT FETCHCONTENT_SOURCE_DIR_${upper})
    find_package(${package} ${version} QUIET)
    set(found ${${package}_FOUND})
  endif()
endmacro()

# exactops_fetch(NAME GITHUB_PROJECT TAG [OPTION=VALUE...]) builds it as a static library.
function(exactops_fetch name project tag)
  # A fetched project sees these as defaults, and nothing outside this function sees them at all.
  foreach(setting IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)$" _ "${setting}")
    set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${project}.git GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(${name})
  # Only what we link is built, and nothing of it is installed.
  FetchContent_GetProperties(${name} BINARY_DIR folder)
  set_property(DIRECTORY "${folder}" PROPERTY EXCLUDE_FROM_ALL ON)
endfunction()

# exactops_require(PACKAGE MINIMUM_VERSION GITHUB_PROJECT TAG [OPTION=VALUE...])
function(exactops_require package version project tag)
  exactops_find_installed(${package} ${version})
  if(NOT found)
    exactops_fetch(${package} ${project} ${tag} ${ARGN})
  endif()
endfunction()

# Defines exactops_PACKAGE_headers. A fetched copy adds no target that could clash with a parent's.
function(exactops_require_headers package version project tag)
  set(target ${package}::${package})
  if(NOT TARGET ${target})
    exactops_find_installed(${package} ${version})
  endif()
  if(TARGET ${target})
    set(directories "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
  else()
    set(FETCHCONTENT_SOURCE_DIR_EXACTOPS_${upper} "${FETCHCONTENT_SOURCE_DIR_${upper}}")
    # That folder has no CMakeLists.txt, so nothing is built.
    FetchContent_Declare(exactops_${package} GIT_REPOSITORY https://github.com/${project}.git
      GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR include)
    FetchContent_MakeAvailable(exactops_${package})
    set(directories "${exactops_${package}_SOURCE_DIR}/include")
  endif()
  add_library(exactops_${package}_headers INTERFACE IMPORTED)
  target_include_directories(exactops_${package}_headers INTERFACE "${directories}")
endfunction()

function(exactops_require_highway)
  if(NOT TARGET hwy::hwy AND NOT TARGET hwy)
    exactops_require(hwy 1.0.3 google/highway 1.0.3
      HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF
      HWY_ENABLE_INSTALL=OFF)
  endif()
  # Built from source, the target has no namespace.
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endfunction()

# Sets exactops_pugixml to the target of the library's file, which pugixml::pugixml only leads to.
# We call none of its functions that take standard library types, so it suits libc++ builds too.
function(exactops_require_pugixml)
  if(NOT TARGET pugixml::pugixml)
    exactops_require(pugixml 1.12 zeux/pugixml v1.13)
  endif()
  foreach(name pugixml::shared pugixml::static pugixml-shared pugixml-static pugixml::pugixml)
    if(TARGET ${name})
      set(exactops_pugixml ${name} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Defines exactops_libzip, unless EXACTOPS_NPZ is AUTO and libzip is not installed.
function(exactops_find_libzip)
  if(NOT FETCHCONTENT_TRY_FIND_PACKAGE_MODE STREQUAL "NEVER" AND NOT FETCHCONTENT_SOURCE_DIR_LIBZIP)
    # Debian's CMake package for it fails to load unless libzip's tools are installed too.
    find_path(EXACTOPS_LIBZIP_INCLUDE_DIR zipconf.h)
    find_library(EXACTOPS_LIBZIP_LIBRARY zip)
  endif()
  if(EXACTOPS_LIBZIP_INCLUDE_DIR AND EXACTOPS_LIBZIP_LIBRARY)
    add_library(exactops_libzip UNKNOWN IMPORTED)
    set_target_properties(exactops_libzip PROPERTIES
      IMPORTED_LOCATION "${EXACTOPS_LIBZIP_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${EXACTOPS_LIBZIP_INCLUDE_DIR}")
  elseif(EXACTOPS_NPZ STREQUAL "AUTO")
    message(STATUS "libzip was not found, so .npz files will be refused (see EXACTOPS_NPZ)")
  else()
    find_package(ZLIB REQUIRED)
    set(options LIBZIP_DO_INSTALL BUILD_TOOLS BUILD_REGRESS BUILD_EXAMPLES BUILD_DOC ENABLE_BZIP2
      ENABLE_LZMA ENABLE_COMMONCRYPTO ENABLE_GNUTLS ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_WINDOWS_CRYPTO)
    list(TRANSFORM options APPEND "=OFF")
    exactops_fetch(libzip nih-at/libzip v1.7.3 ${options})
    add_library(exactops_libzip ALIAS zip)
  endif()
endfunction()

exactops_require_highway()

# We compile fmt ourselves (src/core/fmt.cpp), in a namespace that cannot clash with a user's fmt.
exactops_require_headers(fmt 9 fmtlib/fmt 9.1.0)
target_compile_definitions(exactops_fmt_headers INTERFACE fmt=exactops_fmt)

if(EXACTOPS_VERIFY)
  exactops_require_headers(nlohmann_json 3.11 nlohmann/json v3.11.2)
  exactops_require_pugixml()
  find_package(Threads REQUIRED)
  if(EXACTOPS_NPZ)
    exactops_find_libzip()
  endif()
endif()

if(EXACTOPS_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
