cmake_minimum_required(VERSION 3.25)
project(onnxkit VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Open, edit, optimize and save ONNX models of any size")

option(ONNXKIT_BUILD_PROGRAM "Build the onnxkit program" ${PROJECT_IS_TOP_LEVEL})
option(ONNXKIT_STATIC_RUNTIME "Link the C++ runtime into the program, where that is possible" ON)
option(ONNXKIT_BUILD_PYTHON "Build the Python extension module" OFF)
option(ONNXKIT_BUILD_TESTS "Build the C++ tests" OFF)
option(ONNXKIT_BUILD_FUZZER "Build the libFuzzer program; needs Clang" OFF)
option(ONNXKIT_UNITY_BUILD "Compile the sources of each folder as one file" OFF)
option(ONNXKIT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(ONNXKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/CompilerSettings.cmake)
include(cmake/Dependencies.cmake)

# A new source file joins the build by being in its layer's folder.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")

add_library(onnxkit STATIC ${library_sources})
add_library(onnxkit::onnxkit ALIAS onnxkit)
target_compile_features(onnxkit PUBLIC cxx_std_20)
target_include_directories(onnxkit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_source_files_properties(src/support/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS ONNXKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(onnxkit PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
onnxkit_configure_target(onnxkit)

# A unity build cannot join these to their neighbours: the first configures fmt, and the others
# give one private name different meanings.
set_source_files_properties(
  src/support/strings.cpp src/format/decode/attr.cpp src/format/decode/data.cpp
  src/format/decode/graph_builder.cpp src/format/decode/tensor.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# These two hold slow templates and no work that matters, so they are compiled for a quick build.
set_source_files_properties(src/cli/arguments.cpp src/report/json.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

if(ONNXKIT_BUILD_PROGRAM)
  add_executable(onnxkit_cli ${cli_sources})
  # GCC takes its operator delete for a mismatch once it can inline it.
  set_source_files_properties(src/cli/heap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(onnxkit_cli PROPERTIES OUTPUT_NAME onnxkit)
  target_link_libraries(onnxkit_cli PRIVATE onnxkit)
  onnxkit_configure_target(onnxkit_cli)
  if(ONNXKIT_SANITIZE)
    target_compile_definitions(onnxkit_cli PRIVATE ONNXKIT_CHECKS_LEAKS)
  elseif(ONNXKIT_STATIC_RUNTIME)
    onnxkit_link_runtime_statically(onnxkit_cli)
  endif()
endif()

if(ONNXKIT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(ONNXKIT_BUILD_FUZZER OR ONNXKIT_BUILD_TESTS)
  add_subdirectory(fuzz)
endif()

include(cmake/Install.cmake)

if(ONNXKIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)

  # Only so that the warnings and the linter see it. tests/python/test_install.py runs it.
  add_library(onnxkit_example OBJECT examples/cpp/clean_model.cpp)
  target_link_libraries(onnxkit_example PRIVATE onnxkit)
  onnxkit_configure_target(onnxkit_example)

  add_executable(binding_bench bench/binding.cpp)
  target_link_libraries(binding_bench PRIVATE onnxkit)
  onnxkit_configure_target(binding_bench)
endif()
