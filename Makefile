PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RANDOM_TEST_DIRECTORY ?= build/random-tests
OPTIMIZER_PROGRAMS ?= 8000
LOWERING_PROGRAMS ?= 12000
TENSOR_PROGRAMS ?= 2000
# Each has ten programs. They need an OpenCL device, as .ci/run sets up.
GPU_MODULES ?= 200
AARCH64_PREFIX ?= $(CURDIR)/build/aarch64
AARCH64_SYSROOT ?= /usr/aarch64-linux-gnu
AARCH64_TESTS ?= @tests/aarch64_tests.txt

.PHONY: demo test test-aarch64 random-tests accuracy lint docs schedules bench gpu-bundle

demo: $(VENV)/.runtime
	PYTHONWARNINGS=error::DeprecationWarning $(BIN)/vd-run examples/gemm.mlir --check --time --remarks

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

# Runs the JIT's tests in an AArch64 Python under QEMU. Needs micromamba and qemu-aarch64.
test-aarch64: $(AARCH64_PREFIX)/bin/python-qemu
	$< -m pytest -v $(AARCH64_TESTS)

# Resumes from the logs in RANDOM_TEST_DIRECTORY. Delete it to test changed code.
random-tests: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m random_tests.optimizer $(RANDOM_TEST_DIRECTORY)/optimizer \
		--count $(OPTIMIZER_PROGRAMS)
	PYTHONPATH=tests $(BIN)/python -m random_tests.lowering $(RANDOM_TEST_DIRECTORY)/lowering \
		--count $(LOWERING_PROGRAMS)
	PYTHONPATH=tests $(BIN)/python -m random_tests.tensors $(RANDOM_TEST_DIRECTORY)/tensors \
		--count $(TENSOR_PROGRAMS)
	PYTHONPATH=tests $(BIN)/python -m random_tests.gpu $(RANDOM_TEST_DIRECTORY)/gpu \
		--count $(GPU_MODULES)
	VD_ALL_KERNELS=1 VD_LIFETIME_PROGRAMS=300 VD_ACCESS_PROGRAMS=300 VD_CONTRACTION_PROGRAMS=100 \
		$(BIN)/pytest -q -n auto \
		tests/benchmarks/test_kernels.py tests/patterns/normalize/test_narrowing.py tests/benchmarks/test_blocks.py \
		tests/patterns/polly/scheduling/test_contractions.py \
		tests/random_tests/test_random_lifetimes.py tests/random_tests/test_random_accesses.py

accuracy: $(VENV)/.dev
	PYTHONPATH=benchmarks $(BIN)/python -m accuracy $(ACCURACY_OPTIONS)
	PYTHONPATH=benchmarks $(BIN)/python -m accuracy --afn $(ACCURACY_OPTIONS)
	VD_ALL_MATH_FUNCTIONS=1 $(BIN)/pytest -q tests/patterns/lowering/test_math_bits.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright --pythonpath $(BIN)/python

docs: $(VENV)/.runtime
	PYTHONPATH=benchmarks $(BIN)/python docs/generate.py
	PYTHONPATH=benchmarks $(BIN)/python docs/results.py
	$(BIN)/vd-rules list --markdown > docs/rules.md

schedules: $(VENV)/.runtime
	$(BIN)/python benchmarks/schedules.py > benchmarks/schedules.txt

bench: $(VENV)/.runtime
	$(BIN)/python benchmarks/loops.py

# GPU_BUNDLE_OPTIONS selects kernels, a variant name or the output directory; see --help.
gpu-bundle: $(VENV)/.runtime
	PYTHONPATH=benchmarks $(BIN)/python -m gpu.bundle $(GPU_BUNDLE_OPTIONS)

$(VENV)/.runtime: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.runtime
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

# The script is also `sys.executable`, so that subprocesses need no binfmt_misc.
$(AARCH64_PREFIX)/bin/python-qemu: | $(VENV)/.runtime
	micromamba create -q -y -p $(AARCH64_PREFIX) --platform linux-aarch64 -c conda-forge python=3.15
	$(BIN)/pip install -q --target $(AARCH64_PREFIX)/lib/python3.15/site-packages --only-binary :all: \
		--platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 -e . pytest
	printf '#!/bin/sh\nexec qemu-aarch64 -cpu neoverse-n1 -L "%s" -0 "$$0" "%s" "$$@"\n' \
		$(AARCH64_SYSROOT) $(@D)/python3.15 > $@
	chmod +x $@
