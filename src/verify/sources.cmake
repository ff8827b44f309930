# selftest carries the golden vectors with it. One literal a line stays within compilers' limits.
file(GLOB golden_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/golden/*.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${golden_files})
set(golden_lines "")
foreach(file IN LISTS golden_files)
  file(READ "${file}" text)
  string(REGEX REPLACE "#[^\n]*" "" text "${text}")
  string(REGEX REPLACE "([^\r\n]+)" "\"\\1\"," text "${text}")
  string(APPEND golden_lines "${text}")
endforeach()
file(CONFIGURE OUTPUT golden_lines.inc CONTENT "@golden_lines@" @ONLY)

target_include_directories(exactops_verify_objects PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

target_sources(exactops_verify_objects PRIVATE
  verify/check.cpp
  verify/compare/comparator.cpp
  verify/compare/comparison.cpp
  verify/compare/positions.cpp
  verify/compare/statistics.cpp
  verify/compare/tolerance.cpp
  verify/compare/traits.cpp
  verify/diagnose/cause_search.cpp
  verify/diagnose/causes.cpp
  verify/diagnose/evidence.cpp
  verify/diagnose/eye.cpp
  verify/diagnose/fault_model.cpp
  verify/diagnose/faulty_operators.cpp
  verify/diagnose/misplaced.cpp
  verify/diagnose/numeric.cpp
  verify/diagnose/partition.cpp
  verify/diagnose/replay.cpp
  verify/diagnose/runs.cpp
  verify/diagnose/unwritten.cpp
  verify/diagnose/wrong_plane.cpp
  verify/diagnose/wrong_strides.cpp
  verify/directory_check.cpp
  verify/element.cpp
  verify/examination.cpp
  verify/generate/blind_spots.cpp
  verify/generate/case_directory.cpp
  verify/generate/case_json.cpp
  verify/generate/draw.cpp
  verify/generate/edges.cpp
  verify/generate/fill.cpp
  verify/generate/generate.cpp
  verify/generate/insertion.cpp
  verify/generate/triggers.cpp
  verify/generate/values.cpp
  verify/golden.cpp
  verify/guard.cpp
  verify/operations.cpp
  verify/output_files.cpp
  verify/prefill.cpp
  verify/report/advice.cpp
  verify/report/coverage.cpp
  verify/report/json.cpp
  verify/report/junit.cpp
  verify/report/result.cpp
  verify/report/summary.cpp
  verify/report/text.cpp
  verify/selftest.cpp
  verify/sweep/blame.cpp
  verify/sweep/case_data.cpp
  verify/sweep/case_list.cpp
  verify/sweep/case_spec.cpp
  verify/sweep/guarded_buffer.cpp
  verify/sweep/layout.cpp
  verify/sweep/outcomes.cpp
  verify/sweep/shapes.cpp
  verify/sweep/shrink.cpp
  verify/sweep/suite.cpp
  verify/sweep/sweep.cpp
  verify/sweep/triage.cpp
  verify/sweep/trial.cpp)
