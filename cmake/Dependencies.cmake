# Finds the third-party libraries and lists their headers in ONNXKIT_DEPENDENCY_INCLUDE_DIRS.
#
# Each is taken from the first of these that has it:
#   1. the machine (find_package, or the bare header for a library without a CMake package);
#   2. conda-forge, unpacked into the build folder by micromamba, mamba or conda;
#   3. the pinned upstream release.
# All are used as headers only and none appears in a public header, so neither the program nor the
# installed package depends on where they came from.

include(FetchContent)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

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

# For find_path(). It sees the arguments of the onnxkit_header_library() that is searching.
function(onnxkit_has_recent_header result folder)
  file(STRINGS "${folder}/${arg_HEADER}" found REGEX "${arg_MATCHING}")
  if(NOT found)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Give MINIMUM and TARGET for a library with a CMake package. For one without, MATCHING is a regular
# expression for a line that HEADER has if it is recent enough. SUFFIXES are the folders, under an
# include folder, that HEADER may be in.
function(onnxkit_header_library name)
  cmake_parse_arguments(arg "" "MINIMUM;TARGET;MATCHING;HEADER;CONDA;URL" "SUFFIXES" ${ARGN})
  set(result ONNXKIT_${name}_INCLUDE_DIR)
  if(arg_MATCHING)
    find_path(${result} ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIXES}
              VALIDATOR onnxkit_has_recent_header)
  elseif(NOT ${result})
    find_package(${name} ${arg_MINIMUM} CONFIG QUIET)
    if(${name}_FOUND)
      # Only the package's own folders: a search could come upon another version first.
      get_target_property(folders ${arg_TARGET} INTERFACE_INCLUDE_DIRECTORIES)
      find_path(${result} ${arg_HEADER} PATHS ${folders} NO_DEFAULT_PATH)
    endif()
  endif()
  if(NOT ${result})
    onnxkit_conda_unpack(${name} "${arg_CONDA}")
    find_path(${result} ${arg_HEADER} PATHS "${ONNXKIT_CONDA_PREFIX}/${name}/include"
              PATH_SUFFIXES ${arg_SUFFIXES} NO_DEFAULT_PATH)
  endif()
  if(NOT ${result})
    message(STATUS "Downloading ${arg_URL}")
    # A SOURCE_SUBDIR that does not exist makes this a download without a build.
    FetchContent_Declare(${name} URL "${arg_URL}" SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR source)
    find_path(${result} ${arg_HEADER} PATHS "${source}" "${source}/include"
              PATH_SUFFIXES ${arg_SUFFIXES} NO_DEFAULT_PATH REQUIRED)
  endif()
  message(STATUS "Using ${name} from ${${result}}")

  # A folder of the machine's may also hold a version of another library that was too old to use.
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${${result}}" fetched)
  if(fetched)
    list(PREPEND ONNXKIT_DEPENDENCY_INCLUDE_DIRS "${${result}}")
  else()
    list(APPEND ONNXKIT_DEPENDENCY_INCLUDE_DIRS "${${result}}")
  endif()
  return(PROPAGATE ONNXKIT_DEPENDENCY_INCLUDE_DIRS)
endfunction()

onnxkit_header_library(fmt MINIMUM 10 TARGET fmt::fmt-header-only HEADER fmt/format.h
  CONDA "fmt>=11,<13"
  URL https://github.com/fmtlib/fmt/archive/refs/tags/12.1.0.tar.gz)
# It installs no CMake package on most machines.
onnxkit_header_library(xxHash HEADER xxhash.h MATCHING "define XXH_VERSION_MINOR +([89]|[1-9][0-9])$"
  CONDA "xxhash>=0.8,<0.9"
  URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.3.tar.gz)
onnxkit_header_library(unordered_dense MINIMUM 4.4 TARGET unordered_dense::unordered_dense
  HEADER ankerl/unordered_dense.h CONDA "unordered_dense>=4.4,<5"
  URL https://github.com/martinus/unordered_dense/archive/refs/tags/v4.8.1.tar.gz)
onnxkit_header_library(CLI11 MINIMUM 2.1 TARGET CLI11::CLI11 HEADER CLI/CLI.hpp
  CONDA "cli11>=2.4,<3"
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.6.1.tar.gz)
onnxkit_header_library(nlohmann_json MINIMUM 3.11 TARGET nlohmann_json::nlohmann_json
  HEADER nlohmann/json.hpp CONDA "nlohmann_json>=3.11,<4"
  URL https://github.com/nlohmann/json/archive/refs/tags/v3.12.0.tar.gz)
# Its CMake package demands the library, which is not linked. Its headers are the same on every
# platform, and this archive is far smaller than the source.
onnxkit_header_library(onnxruntime MATCHING "define ORT_API_VERSION +(2[4-9]|[3-9][0-9])$"
  HEADER onnxruntime_c_api.h SUFFIXES onnxruntime onnxruntime/core/session
  CONDA "onnxruntime-cpp=1.24.2=*cpu*"
  URL https://github.com/microsoft/onnxruntime/releases/download/v1.24.2/onnxruntime-linux-x64-1.24.2.tgz)
onnxkit_header_library(dlpack HEADER dlpack/dlpack.h MATCHING "kDLFloat4_e2m1fn ="
  CONDA "dlpack>=1.1,<2"
  URL https://github.com/dmlc/dlpack/archive/refs/tags/v1.3.tar.gz)
# The system's library is opened at run time, and only for a compressed .npz file.
onnxkit_header_library(zlib HEADER zlib.h MATCHING "define ZLIB_VERSION" CONDA "zlib>=1.2,<2"
  URL https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz)

# GoogleTest is compiled code, and a build of it for another C++ runtime may not link, so it is
# never taken from conda-forge.
macro(onnxkit_find_googletest)
  set(INSTALL_GTEST OFF)
  FetchContent_Declare(GTest URL https://github.com/google/googletest/archive/refs/tags/v1.17.0.tar.gz
                       FIND_PACKAGE_ARGS CONFIG)
  FetchContent_MakeAvailable(GTest)
endmacro()
