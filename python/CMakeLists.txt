# The extension module. The package is assembled in this directory of the build tree, so that it can
# be tested there. The install component `python` holds what a wheel adds to python/exactops.
if(NOT EXACTOPS_VERIFY)
  message(FATAL_ERROR "EXACTOPS_PYTHON needs EXACTOPS_VERIFY")
endif()

# scikit-build-core names a further component if the wheel is to have the stable ABI.
find_package(Python 3.10 REQUIRED
  COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(exactops_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN exactops
  src/arguments.cpp
  src/arrays.cpp
  src/files.cpp
  src/gil.cpp
  src/module.cpp
  src/operators.cpp
  src/reference.cpp
  src/sweep.cpp
  src/sweep_options.cpp
  src/verify.cpp
  src/work.cpp
  ../tools/cli/progress.cpp)
exactops_compile(exactops_python)
target_include_directories(exactops_python PRIVATE "${PROJECT_SOURCE_DIR}/tools")
target_include_directories(exactops_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_link_libraries(exactops_python PRIVATE exactops_verify_objects)
set_target_properties(exactops_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}/exactops>")

file(GLOB package_files CONFIGURE_DEPENDS exactops/*.py exactops/*.pyi exactops/py.typed)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/exactops")
foreach(file IN LISTS package_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${CMAKE_CURRENT_BINARY_DIR}/exactops/${name}" SYMBOLIC COPY_ON_ERROR)
endforeach()
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/_exactops_pytest"
  "${CMAKE_CURRENT_BINARY_DIR}/_exactops_pytest" SYMBOLIC)

add_library(exactops_from_cpp MODULE EXCLUDE_FROM_ALL bench/from_cpp.cpp)
target_link_libraries(exactops_from_cpp PRIVATE exactops::exactops)

if(SKBUILD)
  install(TARGETS exactops_python exactops_command COMPONENT python
    LIBRARY DESTINATION exactops RUNTIME DESTINATION exactops)
  install(FILES _exactops_command.py DESTINATION . COMPONENT python)
  # A RUNPATH would hide the interpreter's own RPATH. Conda's Python would then get the system's
  # older libstdc++, and PyTorch could not be imported after us.
  target_link_options(exactops_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>)
endif()
