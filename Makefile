PRESET ?= release
TARGETS ?= weir
PREFIX ?= $(HOME)/.local
# For pytest, the fuzzers or the benchmark.
ARGS ?=
FUZZ_SECONDS ?= 120
# The files or folders to format or lint; all of them if empty.
FILES ?=
# The Flink Kubernetes Operator's flinkdeployments.flink.apache.org-v1.yml.
CRD ?=

export WEIR_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/weir
export WEIR_BINARY ?= build/$(PRESET)/weir
export AWS_EC2_METADATA_DISABLED := true
export TSAN_OPTIONS ?= atexit_sleep_ms=0 suppressions=$(CURDIR)/tests/tsan-suppressions.txt
export CCACHE_DIR ?= $(WEIR_CACHE)/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)

# Each runs the command that follows it in one of the environments.
IN_BUILD_ENV := tools/in_environment.sh environment.yml
IN_TEST_ENV := tools/in_environment.sh tests/environment.yml
IN_FUZZ_ENV := tools/in_environment.sh tests/fuzz/environment.yml

DEMO := examples/orders/contract.yaml --warehouse build/demo
# At full counts, or under the sanitizers, tests compute more than they wait.
UNCROWDED = PYTEST_ADDOPTS="-n $(shell nproc)"

MAKEFLAGS += --no-print-directory
# Ninja and the linters use every core themselves, and the steps of a target depend on their order.
.NOTPARALLEL:
.PHONY: build install package demo test quick unit e2e crd soak sanitize fuzz bench format lint clean help

build: ## Build build/release/weir, or TARGETS of PRESET
	@$(IN_BUILD_ENV) tools/build.sh $(PRESET) $(TARGETS)

install: ## Build weir, and install it with its libraries below PREFIX
	@$(IN_BUILD_ENV) tools/build.sh release weir
	@$(IN_BUILD_ENV) python -m tools.package install "$(DESTDIR)$(PREFIX)"

package: ## Build a relocatable archive and a conda package, in build/package
	@$(IN_BUILD_ENV) tools/build.sh release weir
	@$(IN_BUILD_ENV) python -m tools.package archives build/package

demo: build ## Land an example in a local Iceberg table, and print its rows
	@rm -rf build/demo
	$(WEIR_BINARY) run $(DEMO) --input examples/orders/orders.jsonl
	$(WEIR_BINARY) show $(DEMO)

test: unit e2e lint ## Run every test at small counts, and the linters

quick: unit ## Run the unit tests, and the end-to-end tests that need no server
	@$(IN_TEST_ENV) pytest -m "not server" $(ARGS)

unit: ## Build everything, and run the unit tests
	@$(IN_BUILD_ENV) tools/build.sh $(PRESET) weir unit_tests
	@$(IN_BUILD_ENV) ctest --preset $(PRESET) --parallel $(CMAKE_BUILD_PARALLEL_LEVEL)

e2e: ## Run the end-to-end tests, or those that ARGS names, without building
	@$(IN_TEST_ENV) pytest $(ARGS)

crd: ## Check the manifests against the operator's CRD, whose path is CRD, without building
	@test -f "$(CRD)" || { echo "Give the CRD's file: see docs/flink-kubernetes.md" >&2; exit 2; }
	@WEIR_CRD="$(CRD)" $(IN_TEST_ENV) pytest tests/e2e/flink/operator_crd.py $(ARGS)

soak: ## Run every test at full counts, then under the sanitizers, then the fuzzers
	@WEIR_SOAK=1 $(MAKE) unit e2e $(UNCROWDED)
	@$(MAKE) sanitize
	@$(MAKE) fuzz ARGS=

sanitize: ## Run every test at small counts under ASan and UBSan, and again under TSan
	@$(MAKE) unit e2e PRESET=sanitize WEIR_BINARY=build/sanitize/weir $(UNCROWDED)
	@$(MAKE) unit e2e PRESET=threads WEIR_BINARY=build/threads/weir $(UNCROWDED)

fuzz: ## Run each fuzzer, or those that ARGS names, for FUZZ_SECONDS, under ASan and UBSan
	@$(IN_FUZZ_ENV) $(IN_BUILD_ENV) tools/build.sh fuzz fuzzers
	@$(IN_FUZZ_ENV) $(IN_TEST_ENV) python -m tools.fuzz $(FUZZ_SECONDS) $(ARGS)

bench: ## Measure weir beside its peers; ARGS=--help lists the parts
	@$(IN_BUILD_ENV) tools/build.sh $(PRESET) weir parse_floor
	@PYTHONPATH=tests $(IN_TEST_ENV) python -m bench $(ARGS)

format: ## Format the C++ and Python in FILES
	@$(IN_TEST_ENV) python -m tools.lint --format $(FILES)

lint: ## Check the format, style and types of FILES, and the project's own rules
	@$(IN_BUILD_ENV) tools/build.sh release
	@$(IN_TEST_ENV) python -m tools.lint $(FILES)

clean: ## Remove build/
	rm -rf build

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "  %-10s%s\n", $$1, $$2 }' Makefile
