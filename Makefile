# Short names for everyday work. The build itself is CMake's; see `make help`.

MAKEFLAGS += --no-print-directory
VENV := build/venv/bin
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)
export ORT_DISABLE_TELEMETRY := 1

.PHONY: build demo test test-long coverage bench dist docs dl4j-fixtures lint format help

build: ## Build the library and the command into build/release
	cmake -S . -B build/release
	cmake --build build/release

demo: ## Install what is missing, build, and classify a picture
	@scripts/setup.sh demo
	@$(MAKE) build
	build/release/lichen run examples/digits/digits.onnx -i examples/digits/seven.png \
		--labels examples/digits/labels.txt --top 3

test: ## Lint, and run the C and Python tests; K=name runs only the matching tests
	@scripts/setup.sh test
	$(if $(K),,scripts/lint.sh)
	$(if $(K),,scripts/docs.sh --check)
	scripts/test.sh "$$K"

test-long: ## Run the tests on pretrained models; K=name filters them
	@scripts/setup.sh long
	@$(MAKE) build
	scripts/install-package.sh
	LICHEN_COMMAND="$$PWD/build/release/lichen" $(VENV)/pytest tests/long -k "$$K"

coverage: ## Measure which lines of src/ the tests reach, and fail below 90%
	@scripts/setup.sh coverage
	scripts/coverage.sh

bench: ## Measure lichen beside other runtimes; ARGS=--help lists the options
	@scripts/setup.sh bench
	@$(MAKE) build
	scripts/install-package.sh
	$(VENV)/python -m bench $(ARGS)

dist: ## Build the releases into dist/; TARGETS="linux-x86_64 wheel" builds only those
	@scripts/setup.sh dist
	scripts/dist.sh $(TARGETS)

docs: ## Rewrite docs/operators.md from the operator table
	@scripts/setup.sh test
	scripts/docs.sh

dl4j-fixtures: ## Save tests/dl4j/fixtures again with DL4J itself; RELEASE and K=name narrow it
	@scripts/setup.sh test
	scripts/dl4j.sh fixtures "$$RELEASE" "$$K"

lint: ## Check formatting, lint all code, and check the Python types
	@scripts/setup.sh test
	scripts/lint.sh

format: ## Format all C, Python and Java code
	@scripts/setup.sh test
	scripts/lint.sh --fix

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile
