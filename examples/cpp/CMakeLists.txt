# Builds against an installed onnxkit. From the root of the repository, after `make build`:
#
#   cmake --install build/release --prefix build/prefix
#   cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=$PWD/build/prefix
#   cmake --build build/example
#   build/example/clean_model examples/encoder.onnx build/clean.onnx
cmake_minimum_required(VERSION 3.25)
project(clean_model LANGUAGES CXX)

find_package(onnxkit 0.1 REQUIRED)

add_executable(clean_model clean_model.cpp)
target_link_libraries(clean_model PRIVATE onnxkit::onnxkit)
