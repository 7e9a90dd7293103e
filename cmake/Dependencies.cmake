# Finds the third-party libraries and lists their headers in ONNXKIT_DEPENDENCY_INCLUDE_DIRS.
#
# Each is taken from the first of these that has it:
#   1. the machine (find_package, or the bare header for a library without a CMake package);
#   2. conda-forge, unpacked into the build folder by micromamba, mamba or conda;
#   3. the pinned upstream release.
# All are used as headers only and none appears in a public header, so neither the program nor the
# installed package depends on where they came from.

include(FetchContent)

set(ONNXKIT_DEPENDENCY_INCLUDE_DIRS "")
set(ONNXKIT_CONDA_PREFIX "${PROJECT_BINARY_DIR}/conda")
find_program(ONNXKIT_CONDA NAMES micromamba mamba conda)

# Unpacks one conda-forge package, without its dependencies, into a folder of its own.
function(onnxkit_conda_unpack name spec)
  set(prefix "${ONNXKIT_CONDA_PREFIX}/${name}")
  if(NOT ONNXKIT_CONDA OR EXISTS "${prefix}/include")
    return()
  endif()
  message(STATUS "Taking ${spec} from conda-forge")
  file(REMOVE_RECURSE "${prefix}")
  execute_process(
    COMMAND "${ONNXKIT_CONDA}" create --yes --quiet --no-deps --prefix "${prefix}"
            --override-channels --channel conda-forge "${spec}"
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    file(REMOVE_RECURSE "${prefix}")
    message(STATUS "conda-forge did not supply ${spec}:\n${log}")
  endif()
endfunction()

function(onnxkit_header_library name)
  cmake_parse_arguments(arg "" "MINIMUM;HEADER;CONDA;URL" "" ${ARGN})
  set(result ONNXKIT_${name}_INCLUDE_DIR)
  if(arg_MINIMUM)
    find_package(${name} ${arg_MINIMUM} CONFIG QUIET)
    if(${name}_FOUND)
      find_path(${result} ${arg_HEADER} PATH_SUFFIXES include
                HINTS "${${name}_DIR}/../.." "${${name}_DIR}/../../.." "${${name}_DIR}/../../../..")
    endif()
  else()
    find_path(${result} ${arg_HEADER})
  endif()
  if(NOT ${result})
    onnxkit_conda_unpack(${name} "${arg_CONDA}")
    find_path(${result} ${arg_HEADER} PATHS "${ONNXKIT_CONDA_PREFIX}/${name}/include"
              NO_DEFAULT_PATH)
  endif()
  if(NOT ${result})
    # A SOURCE_SUBDIR that does not exist makes this a download without a build.
    FetchContent_Declare(${name} URL "${arg_URL}" SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR source)
    find_path(${result} ${arg_HEADER} PATHS "${source}" "${source}/include" NO_DEFAULT_PATH REQUIRED)
  endif()
  list(APPEND ONNXKIT_DEPENDENCY_INCLUDE_DIRS "${${result}}")
  return(PROPAGATE ONNXKIT_DEPENDENCY_INCLUDE_DIRS)
endfunction()

onnxkit_header_library(fmt MINIMUM 10 HEADER fmt/format.h CONDA "fmt>=11,<13"
  URL https://github.com/fmtlib/fmt/archive/refs/tags/12.1.0.tar.gz)
onnxkit_header_library(xxHash HEADER xxhash.h CONDA "xxhash>=0.8,<0.9"
  URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz)
onnxkit_header_library(unordered_dense MINIMUM 4.4 HEADER ankerl/unordered_dense.h
  CONDA "unordered_dense>=4.4,<5"
  URL https://github.com/martinus/unordered_dense/archive/refs/tags/v4.8.1.tar.gz)
onnxkit_header_library(CLI11 MINIMUM 2.1 HEADER CLI/CLI.hpp CONDA "cli11>=2.4,<3"
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.6.1.tar.gz)
onnxkit_header_library(nlohmann_json MINIMUM 3.11 HEADER nlohmann/json.hpp
  CONDA "nlohmann_json>=3.11,<4"
  URL https://github.com/nlohmann/json/archive/refs/tags/v3.12.0.tar.gz)

# GoogleTest is compiled code, and a build of it for another C++ runtime may not link, so it is
# never taken from conda-forge.
macro(onnxkit_find_googletest)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(GTest URL https://github.com/google/googletest/archive/refs/tags/v1.17.0.tar.gz
                       FIND_PACKAGE_ARGS CONFIG)
  FetchContent_MakeAvailable(GTest)
endmacro()
