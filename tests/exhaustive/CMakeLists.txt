find_package(Threads REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)

add_executable(exactops_exhaustive
  check.cpp
  kernel_oracle.cpp
  main.cpp
  mpfr_oracle.cpp
  processor_oracle.cpp
  spaces.cpp
  structured.cpp
  subjects.cpp)
# This brings -ffp-contract=off and -fno-fast-math, on which the processor's oracle depends.
exactops_compile(exactops_exhaustive)
target_include_directories(exactops_exhaustive PRIVATE "${MPFR_INCLUDE_DIR}")
target_link_libraries(exactops_exhaustive PRIVATE
  exactops::exactops exactops_fmt_headers Threads::Threads "${MPFR_LIBRARY}")
