# Each target sets up what it needs. The machine supplies a C++20 compiler and Python 3.11 or later.
#
#   make demo             optimize examples/encoder.onnx
#   make build            build the program, build/release/onnxkit
#   make package          build the Python package too, into build/release/python
#   make test             run the C++ and Python tests
#   make lint             check the formatting, the lint rules and the Python types
#   make format           format the C++ and the Python
#   make test-sanitizers  run the C++ tests and a little fuzzing under ASan and UBSan
#   make test-threads     run the tests of threaded code under ThreadSanitizer
#   make test-sanitizers-python  run the Python tests under ASan and UBSan, which is slow
#   make fuzz             fuzz the readers and the optimizer (docs/fuzzing.md)
#   make test-damage      run the program on 10,000 damaged models, under ASan and UBSan
#   make models           export real models; downloads PyTorch and Hugging Face models
#   make test-models      optimize and quantize those models
#   make bench            compare with other tools; needs the models and 47 GB (BENCH_ARGS=--help)
#
# The targets with sanitizers need Clang 19 or later.

PYTHON ?= python3
VENV ?= .venv
WARNINGS_AS_ERRORS ?= OFF
# ON compiles each folder as one file: quicker from scratch, and slower after an edit of one source.
UNITY_BUILD ?= ON
# An interpreter that has the "models" group of pyproject.toml, and where the exports are kept.
MODELS_PYTHON ?= $(MODELS_VENV)/bin/python
MODELS_DIR ?= build/models
GPT2_DIR ?= build/gpt2
FIXED_MODELS_DIR ?= build/fixed-models
# For each target.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= chain wire text json textproto safetensors npy npz expression
DAMAGE_COPIES ?= 10000
DAMAGE_MODELS ?= examples/encoder.onnx $(wildcard $(MODELS_DIR)/batch1_*/model.onnx)
# For the builds with sanitizers. It is read when a build folder is first made.
CLANG ?= $(shell command -v clang++-19 || echo clang++)

BIN := $(abspath $(VENV))/bin
MODELS_VENV := build/models-venv
PROGRAM := build/release/onnxkit
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CXX_FILES = $(shell find bench examples fuzz include python src tests -name '*.h' -o -name '*.cpp')
CONFIGURE = $(BIN)/cmake --log-level=NOTICE -DONNXKIT_WARNINGS_AS_ERRORS=$(WARNINGS_AS_ERRORS) \
            -DONNXKIT_UNITY_BUILD=$(UNITY_BUILD)
WITH_TESTS = -DONNXKIT_BUILD_TESTS=ON -DONNXKIT_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(BIN)/python
WITH_PACKAGE = PYTHONPATH=$(abspath build/release/python)
# Python is not built with the sanitizers, so their runtime has to be loaded first, and the C++
# runtime with it so that exceptions are intercepted. Python itself frees little at exit.
WITH_SANITIZED_PACKAGE = PYTHONPATH=$(abspath build/sanitizers/python) PYTHONMALLOC=malloc \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
  LD_PRELOAD="$(shell $(CLANG) -print-file-name=libclang_rt.asan-$(shell uname -m).so) \
              $(shell $(CLANG) -print-file-name=libstdc++.so)"

export PATH := $(BIN):$(PATH):$(abspath $(VENV))/ccache/bin
# Where a program in build/ finds ONNX Runtime.
export VIRTUAL_ENV := $(abspath $(VENV))
# This only picks the generator of a new build folder, so one that exists keeps its own.
export CMAKE_GENERATOR ?= Ninja
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(JOBS)
export CTEST_PARALLEL_LEVEL ?= $(JOBS)

TEST_TOOLS = $(VENV)/has-build $(VENV)/has-ccache $(VENV)/has-test

.PHONY: demo build package configure-tests test lint format bench models test-models \
        configure-sanitizers test-sanitizers test-sanitizers-python test-threads \
        build-fuzzer fuzz test-damage
.NOTPARALLEL:

demo: build
	$(PROGRAM) optimize examples/encoder.onnx build/encoder-optimized.onnx

build: $(VENV)/has-build $(VENV)/has-ccache
	$(CONFIGURE) --preset release
	$(BIN)/cmake --build --preset release --target onnxkit_cli

configure-tests: $(TEST_TOOLS)
	$(CONFIGURE) --preset release $(WITH_TESTS)

package: configure-tests
	$(BIN)/cmake --build --preset release --target onnxkit_cli _native

test: configure-tests
	$(BIN)/cmake --build --preset release
	$(BIN)/ctest --preset release
	$(WITH_PACKAGE) $(BIN)/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder

lint: configure-tests $(VENV)/has-lint
	@echo clang-format && $(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/run-clang-tidy.py -quiet -hide-progress -j $(JOBS) -p build/release \
	  -source-filter '(?!.*/(site-packages|_deps)/)'

format: $(VENV)/has-lint
	@echo clang-format && $(BIN)/clang-format -i $(CXX_FILES)
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

bench: package models $(VENV)/has-bench
	$(BIN)/cmake --build --preset release --target binding_bench
	MODELS_PYTHON=$(MODELS_PYTHON) ONNXKIT_GPT2=$(GPT2_DIR) \
	  $(BIN)/python bench/run.py --models $(MODELS_DIR) $(BENCH_ARGS)

configure-sanitizers: $(TEST_TOOLS)
	CXX=$(CLANG) $(CONFIGURE) --preset sanitizers $(WITH_TESTS) -DONNXKIT_BUILD_FUZZER=ON

test-sanitizers: configure-sanitizers
	$(BIN)/cmake --build --preset sanitizers --target cpp_tests onnxkit_cli onnxkit_fuzz
	$(BIN)/ctest --preset sanitizers
	$(BIN)/python tools/make_fuzz_seeds.py --at-most 40 build/sanitizers/seeds
	echo $(FUZZ_TARGETS) | xargs -n 1 -P $(JOBS) fuzz/run.sh build/sanitizers quick
	$(BIN)/python fuzz/damage.py build/sanitizers/onnxkit examples/encoder.onnx --copies 100 \
	  --faults build/sanitizers/faults/damage

test-sanitizers-python: configure-sanitizers
	$(BIN)/cmake --build --preset sanitizers --target onnxkit_cli _native
	ONNXKIT_PROGRAM=build/sanitizers/onnxkit $(BIN)/pytest -m 'not release_build' tests/python
	$(WITH_SANITIZED_PACKAGE) $(BIN)/pytest -m 'not release_build' --capture=sys tests/package

test-threads: $(TEST_TOOLS)
	CXX=$(CLANG) $(CONFIGURE) --preset threads -DPython_EXECUTABLE=$(BIN)/python
	$(BIN)/cmake --build --preset threads
	$(BIN)/ctest --preset threads

build-fuzzer: $(TEST_TOOLS)
	CXX=$(CLANG) $(CONFIGURE) --preset fuzz
	$(BIN)/cmake --build --preset fuzz

fuzz: build-fuzzer
	$(BIN)/python tools/make_fuzz_seeds.py build/fuzz/seeds
	echo $(FUZZ_TARGETS) | xargs -n 1 -P $(JOBS) fuzz/run.sh build/fuzz $(FUZZ_SECONDS)

test-damage: build-fuzzer
	$(BIN)/python fuzz/damage.py build/fuzz/onnxkit $(DAMAGE_MODELS) --copies $(DAMAGE_COPIES) \
	  --faults build/fuzz/faults/damage

models: $(VENV)/has-test $(VENV)/has-hub \
        $(if $(filter $(MODELS_VENV)/%,$(MODELS_PYTHON)),$(MODELS_VENV)/has-models)
	$(MODELS_PYTHON) tools/make_models.py --keep-existing $(MODELS_DIR)
	$(MODELS_PYTHON) tools/make_more_models.py --keep-existing $(MODELS_DIR)
	$(MODELS_PYTHON) tools/make_batch_models.py --keep-existing $(MODELS_DIR)
	$(BIN)/python tools/fetch_models.py --keep-existing $(MODELS_DIR)
	$(MODELS_PYTHON) tools/make_fixed_models.py --keep-existing $(FIXED_MODELS_DIR)
	$(MODELS_PYTHON) examples/python/export_gpt2.py --keep-existing $(GPT2_DIR)

test-models: package models
	ONNXKIT_MODELS=$(MODELS_DIR) ONNXKIT_FIXED_MODELS=$(FIXED_MODELS_DIR) $(BIN)/pytest -v tests/models \
	  --ignore tests/models/test_exporter.py --ignore tests/models/test_generation.py
	$(WITH_PACKAGE) $(MODELS_PYTHON) -m pytest -v tests/models/test_exporter.py
	$(WITH_PACKAGE) $(MODELS_PYTHON) -m pytest -v tests/package/test_tensors.py -k torch
	$(BIN)/cmake --build --preset release --target runtime_tests
	build/release/tests/runtime_tests --gtest_also_run_disabled_tests --gtest_filter='*Over2GiB*'
	ONNXKIT_GPT2=$(GPT2_DIR) $(WITH_PACKAGE) $(MODELS_PYTHON) -m pytest -v \
	  tests/models/test_generation.py tests/package/test_runtime_devices.py

$(VENV)/has-pip:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet 'pip>=25.1'
	@touch $@

$(addprefix $(VENV)/has-,build test lint hub bench): $(VENV)/has-%: pyproject.toml $(VENV)/has-pip
	$(BIN)/pip install --quiet --group $*
	@touch $@

$(VENV)/has-ccache: $(VENV)/has-pip
	@if ! command -v ccache >/dev/null && command -v micromamba >/dev/null; then \
	  micromamba create --yes --quiet --prefix $(abspath $(VENV))/ccache \
	    --override-channels --channel conda-forge ccache || echo "building without ccache"; fi
	@touch $@

# PyPI's PyTorch for Linux brings gigabytes of CUDA, so conda-forge's CPU build comes first.
$(MODELS_VENV)/has-models: pyproject.toml
	if [ -x $(@D)/bin/python ]; then :; elif command -v micromamba >/dev/null; then \
	  micromamba create --yes --quiet --prefix $(abspath $(@D)) --override-channels \
	    --channel conda-forge python=$$($(PYTHON) -c 'import sys; print(*sys.version_info[:2], sep=".")') \
	    pip 'pytorch=2.*=*cpu*' torchvision; \
	else $(PYTHON) -m venv $(@D); fi
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'
	$(@D)/bin/python -m pip install --quiet --group models
	@touch $@
