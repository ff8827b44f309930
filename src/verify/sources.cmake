target_sources(exactops_verify_objects PRIVATE
  verify/acceptance.cpp
  verify/causes.cpp
  verify/check.cpp
  verify/diagnosis.cpp
  verify/element.cpp
  verify/faults.cpp
  verify/generate.cpp
  verify/golden.cpp
  verify/operations.cpp
  verify/pattern.cpp
  verify/report.cpp
  verify/rule.cpp
  verify/subject.cpp
  verify/survey.cpp
  verify/values.cpp
  verify/witnesses.cpp)
