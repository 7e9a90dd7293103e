# Language level, warnings, sanitizers and the compiler cache.

include(CheckLinkerFlag)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(ONNXKIT_COMPILER_CACHE NAMES ccache sccache)
  if(ONNXKIT_COMPILER_CACHE)
    # With paths relative to the checkout, every checkout and pip's builds share the cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
                                    "${ONNXKIT_COMPILER_CACHE}")
  endif()
endif()

if(ONNXKIT_SANITIZE)
  add_compile_options(-fsanitize=${ONNXKIT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ONNXKIT_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # It links these large programs in a sixth of the time.
  check_linker_flag(CXX -fuse-ld=lld ONNXKIT_HAS_LLD)
  if(ONNXKIT_HAS_LLD)
    add_link_options(-fuse-ld=lld)
  endif()
endif()

if(ONNXKIT_BUILD_FUZZER)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
  # The quick run, which an unoptimized build is for, does not use the operands of comparisons.
  add_compile_options($<$<CONFIG:Debug>:-fno-sanitize-coverage=trace-cmp>)
endif()

# libstdc++ 12 calls its own deprecated get_temporary_buffer in stable_sort, and Clang reports it.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#include <version>
                             static_assert(_GLIBCXX_RELEASE == 12);
                             int main() {}" ONNXKIT_USES_LIBSTDCXX_12)
endif()

# Most of the time of the compiler, and of clang-tidy, goes on the same headers and templates in
# each file. Joining files saves two thirds of it. They are joined by folder, so that adding a file
# regroups nothing: a private name only has to be unique in its folder.
function(onnxkit_join_sources_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Gives one of the project's own targets the private headers, the dependencies and the warnings.
function(onnxkit_configure_target target)
  if(ONNXKIT_UNITY_BUILD)
    onnxkit_join_sources_by_folder(${target})
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${ONNXKIT_DEPENDENCY_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                           -Wno-sign-conversion -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports an impossible overlap inside std::string (GCC bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Its optimizer warns of each loop that stays scalar despite a hint, as a division does.
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Wno-pass-failed>)
  endif()
  if(ONNXKIT_USES_LIBSTDCXX_12)
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  if(ONNXKIT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# The program then starts sooner, and its wheel does not depend on the machine's libstdc++.
function(onnxkit_link_runtime_statically target)
  set(flags -static-libstdc++ -static-libgcc)
  check_linker_flag(CXX "${flags}" ONNXKIT_CAN_LINK_RUNTIME_STATICALLY)
  if(ONNXKIT_CAN_LINK_RUNTIME_STATICALLY)
    target_link_options(${target} PRIVATE ${flags})
  endif()
endfunction()
