# How a target's sources become translation units, and how hard each is optimised. Both decide how
# long a build takes.

# exactops_cold(TARGET [FOLDER...]) leaves code unoptimised whose speed nobody notices, such as a
# report. A folder is named as in the target's list of sources. With none, it is the whole target.
# The folders that are named become one unit.
function(exactops_cold target)
  set(folders ${ARGN})
  if(NOT folders)
    set(folders ALL)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY EXACTOPS_COLD_FOLDERS ${folders})
endfunction()

# Sets `flags` to what follows the build type's flags, for a folder of the target.
function(exactops_optimisation_flags target folder)
  get_target_property(cold ${target} EXACTOPS_COLD_FOLDERS)
  if(MSVC OR target STREQUAL "exactops")
    set(flags "")
    return(PROPAGATE flags)
  endif()
  if("ALL" IN_LIST cold OR folder IN_LIST cold)
    # Fortification needs the optimiser, and glibc warns if it is asked for without.
    set(flags -O0 -U_FORTIFY_SOURCE)
  else()
    # Only the operators gain by -O3.
    set(flags $<$<CONFIG:Release>:-O2>)
  endif()
  # For tools/matrix.sh, whose builds test a platform or an optimiser.
  list(APPEND flags ${EXACTOPS_FLAGS_OUTSIDE_OPERATORS})
  return(PROPAGATE flags)
endfunction()

# Makes one translation unit of each folder, since most of a small file's time goes to its headers.
# A file stays by itself if it has flags of its own, or SKIP_UNITY_BUILD_INCLUSION, and UNITY_GROUP
# joins files of several folders. CMake's own unity build could not give a folder its flags.
function(exactops_make_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  get_target_property(sources ${target} SOURCES)
  string(GENEX_STRIP "${sources}" sources)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  get_target_property(cold ${target} EXACTOPS_COLD_FOLDERS)
  set(groups "")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    get_source_file_property(options "${source}" COMPILE_OPTIONS)
    get_source_file_property(definitions "${source}" COMPILE_DEFINITIONS)
    get_source_file_property(skips "${source}" SKIP_UNITY_BUILD_INCLUSION)
    if(EXACTOPS_UNITY_BUILD AND NOT (options OR definitions OR skips))
      get_source_file_property(group "${source}" UNITY_GROUP)
      if(folder IN_LIST cold)
        set(group unoptimised)
      elseif(NOT group)
        string(MAKE_C_IDENTIFIER "in_${folder}" group)
      endif()
      list(APPEND groups ${group})
      list(APPEND sources_${group} "${source}")
      set(folder_${group} "${folder}")
    elseif(NOT options)
      exactops_optimisation_flags(${target} "${folder}")
      set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${flags}")
    endif()
  endforeach()

  list(REMOVE_DUPLICATES groups)
  # The linker keeps the first copy of an inline function, so the unoptimised unit goes last.
  list(SORT groups)
  get_target_property(remaining ${target} SOURCES)
  foreach(group IN LISTS groups)
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/units/${target}/${group}.cpp")
    set(text "")
    foreach(source IN LISTS sources_${group})
      list(REMOVE_ITEM remaining "${source}")
      # A relative path lets ccache share the object between checkouts.
      cmake_path(ABSOLUTE_PATH source NORMALIZE)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/src")
      string(APPEND text "#include \"${source}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT "${unit}" CONTENT "@text@" @ONLY)
    list(APPEND remaining "${unit}")
    exactops_optimisation_flags(${target} "${folder_${group}}")
    # A name in one file shadows nothing in another.
    if(NOT MSVC)
      list(APPEND flags -Wno-shadow)
    endif()
    set_source_files_properties("${unit}" PROPERTIES COMPILE_OPTIONS "${flags}")
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES "${remaining}")
endfunction()
