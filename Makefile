# A thin front for CMake, dune and the scripts. docs/contributing.md describes each target.
PREFIX ?= /usr/local

# Not every shell expands the tilde of PREFIX=~/.local, and abspath would split a path at its spaces.
from_home = $(patsubst ~/%,$(HOME)/%,$(PREFIX))
prefix = $(if $(filter /%,$(firstword $(from_home))),,$(CURDIR)/)$(from_home)
cores := $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# Clones in different places then share compiled files.
export CCACHE_BASEDIR ?= $(CURDIR)

configure = cmake -S . -G Ninja --log-level=WARNING $(if $(WERROR),-DHOLDFAST_WERROR=$(WERROR)) \
	$(if $(shell command -v ccache),-DCMAKE_C_COMPILER_LAUNCHER=ccache)
node_test = node --test --test-reporter=spec --test-concurrency=$(cores)
under_wine = HOLDFAST_BINARY=build/windows/holdfast.exe scripts/with-wine
ctest = ctest --output-on-failure --no-tests=error --timeout 300 --parallel $(cores)
dune_options = --root . --build-dir "$(CURDIR)/build/ocaml" --profile=release

.NOTPARALLEL:
.PHONY: all demo install install-ocaml windows package package-windows sanitized lint format bench fuzz clean \
	test test-unit test-command test-record test-browser test-export test-install test-sanitized test-fuzz \
	test-wine test-windows

all: needs-build viewer-tools
	@$(configure) -B build/linux >/dev/null
	@cmake --build build/linux

demo: needs-build+demo all
	@rm -rf build/demo && mkdir build/demo && cp examples/leak.ml build/demo
	cd build/demo && ocamlopt -g leak.ml -o leak.exe
	build/linux/holdfast run -o build/demo/leak.holdfast -- build/demo/leak.exe
	@echo 'To explore it in a browser: build/linux/holdfast view build/demo/leak.holdfast'

install: all
	cmake --install build/linux --prefix "$(prefix)"

install-ocaml: needs-ocaml
	@mkdir -p build
	dune build $(dune_options) --promote-install-files=false @install
	dune install $(dune_options) --prefix "$(prefix)" --libdir "$(prefix)/lib"
	@scripts/install-lwt-backend "$(prefix)"

windows: needs-build+windows viewer-tools
	@libraries=$$(scripts/windows-libraries) && \
		$(configure) -B build/windows --no-warn-unused-cli -DCMAKE_TOOLCHAIN_FILE=cmake/Mingw.cmake \
			-DCMAKE_PREFIX_PATH="$$libraries" >/dev/null
	@cmake --build build/windows

sanitized: needs-build viewer-tools
	@$(configure) -B build/sanitized -DHOLDFAST_SANITIZE=ON >/dev/null
	@cmake --build build/sanitized

test: needs-build+node+ocaml+test+browser+windows+wine+portability+package+install \
	test-unit test-command test-record test-browser test-export test-install test-sanitized test-fuzz \
	test-wine test-windows

test-unit: needs-test all
	@cmake --build build/linux --target unit_tests
	cd build/linux && $(ctest)

test-command: needs-test node-tools all
	$(node_test) tests/command/*.test.mjs

test-record: needs-ocaml+test node-tools all compilers
	$(node_test) tests/record/*.test.mjs

test-browser: needs-ocaml+test+browser node-tools all
	npm run --silent test:web
	$(node_test) tests/browser/*.test.mjs

test-export: needs-ocaml+test+browser node-tools all
	$(node_test) tests/export/*.test.mjs

test-install: needs-ocaml+test+package+install node-tools all
	$(node_test) tests/install/*.test.mjs

test-sanitized: needs-test node-tools sanitized
	@cmake --build build/sanitized --target unit_tests
	cd build/sanitized && $(ctest)
	HOLDFAST_BINARY=build/sanitized/holdfast $(node_test) tests/command/*.test.mjs

test-fuzz: needs-build+test+fuzz node-tools
	scripts/fuzz --short

fuzz: needs-build+test+fuzz node-tools
	scripts/fuzz

test-wine: needs-ocaml+test+browser+wine node-tools all windows
	@cmake --build build/windows --target unit_tests
	cd build/windows && ../../scripts/with-wine $(ctest)
	$(under_wine) $(node_test) tests/command/*.test.mjs
	$(under_wine) $(node_test) tests/browser/*.test.mjs

test-windows: needs-ocaml+test+wine+portability node-tools all windows
	@for version in 4.14 5.3; do scripts/with-windows-ocaml $$version true || exit; done
	@scripts/ocaml-32-bit >/dev/null
	$(under_wine) $(node_test) tests/windows/*.test.mjs

package: needs-package all
	cd build/linux && cpack -B ../packages && cpack -B ../packages --config CPackSourceConfig.cmake

package-windows: windows
	cd build/windows && cpack

lint: needs-ocaml+test+lint node-tools all windows
	scripts/lint $(FILES)

format: needs-lint node-tools
	scripts/lint --format $(FILES)

bench: needs-ocaml+test+bench node-tools all
	node bench/run.mjs $(BENCH)

clean:
	rm -rf build

.PHONY: viewer-tools node-tools compilers FORCE

# needs-A+B installs the groups A and B of scripts/packages.
needs-%: FORCE
	@scripts/install-packages $(subst +, ,$*)

# The source archive has the viewer ready made.
ifeq ($(wildcard web/dist/viewer.js),)
viewer-tools: needs-node
	@scripts/install-node-modules
endif

node-tools: needs-build+node
	@scripts/install-node-modules --dev

compilers:
	@for version in 4.13 4.14 5.3; do scripts/with-ocaml $$version true || exit; done
