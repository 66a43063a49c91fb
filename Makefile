# A thin front for CMake, dune and the scripts. docs/contributing.md describes the targets.
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600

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
# Dune installs the paths of a build directory that lies elsewhere than its own _build.
dune_options = --root . --profile=release

# These need more than a compiler.
library_tests = $(patsubst %,tests/record/%.test.mjs,lwt eio ghc programs production)
# This needs tmux, which the other suites' roots lack, and no compiler changes what it tests.
screen_test = tests/record/watch_screen.test.mjs
record_tests = $(filter-out $(library_tests) $(screen_test),$(wildcard tests/record/*.test.mjs))
portable_tests = tests/portable/recorder.test.mjs
# These start programs only in ways that reach the emulated machine.
emulated_tests = $(patsubst %,tests/record/%.test.mjs,lines snapshots) $(portable_tests)
compilers = $(shell awk '!/^\043/ { print $$1 }' scripts/ocaml-compilers.txt)
system_compiler = $(basename $(shell ocamlopt -version))
each_compiler = for name in $(filter-out %-musl %-arm64 $(2),$(compilers)); do echo "OCaml $$name" && scripts/with-ocaml $$name $(1) || exit; done

.NOTPARALLEL:
.PHONY: all demo install install-ocaml windows musl arm64 package package-windows sanitized lint format bench fuzz clean \
	test test-unit test-command test-record test-browser test-all test-compilers test-libraries test-musl test-export \
	test-install test-release test-sanitized test-threads test-fuzz test-wine test-windows \
	test-arm64 test-macos test-portable test-portable-compilers package-arm64 soak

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
	dune build $(dune_options) --promote-install-files=false @install
	dune install $(dune_options) --prefix "$(prefix)" --libdir "$(prefix)/lib"
	@scripts/install-lwt-backend "$(prefix)"

windows: needs-build+windows viewer-tools
	@libraries=$$(scripts/static-libraries windows) && \
		$(configure) -B build/windows --no-warn-unused-cli -DCMAKE_TOOLCHAIN_FILE=cmake/Mingw.cmake \
			-DCMAKE_PREFIX_PATH="$$libraries" >/dev/null
	@cmake --build build/windows

musl: needs-build+toolchains viewer-tools
	@libraries=$$(scripts/static-libraries musl) && \
		$(configure) -B build/musl --no-warn-unused-cli -DCMAKE_TOOLCHAIN_FILE=cmake/Musl.cmake \
			-DCMAKE_PREFIX_PATH="$$libraries" >/dev/null
	@cmake --build build/musl

arm64: needs-build+toolchains+arm64 viewer-tools
	@system=$$(scripts/arm64/root bookworm) && \
		$(configure) -B build/arm64 --no-warn-unused-cli -DCMAKE_TOOLCHAIN_FILE=cmake/Arm64.cmake \
			-DCMAKE_SYSROOT="$$system" >/dev/null
	@cmake --build build/arm64

sanitized: needs-build viewer-tools
	@$(configure) -B build/sanitized -DHOLDFAST_SANITIZE=ON >/dev/null
	@cmake --build build/sanitized

test: needs-build+node+ocaml+test+browser test-unit test-command test-record test-browser

test-all: needs-build+node+ocaml+test+browser+toolchains+ghc+export+windows+wine+portability+package+install+fuzz+arm64 \
	test test-compilers test-libraries test-musl test-export test-install test-release test-sanitized test-threads \
	test-fuzz test-wine test-windows test-portable test-portable-compilers test-arm64 test-macos

soak: export HOLDFAST_SOAK = 1
soak: needs-build+node+ocaml+test+toolchains+windows+wine+fuzz node-tools all windows arm64 sanitized test-fuzz
	@cmake --build build/sanitized --target unit_tests
	cd build/sanitized && $(ctest) --timeout 1800 --tests-regex 'cut_files|allocation_failures'
	@$(call each_compiler,$(node_test) --test-name-pattern='busy program' tests/record/cpu.test.mjs)
	$(node_test) --test-name-pattern='busy program' tests/record/native.test.mjs
	@$(call each_compiler,$(node_test) --test-name-pattern='busy program' tests/record/native.test.mjs,$(system_compiler))
	$(under_wine) $(node_test) --test-name-pattern='busy program' tests/windows/cpu.test.mjs
	for version in 4.13 5.3; do HOLDFAST_SOAK= scripts/with-arm64 $$version \
		$(node_test) --test-name-pattern='busy program' tests/record/cpu.test.mjs || exit; done
	$(node_test) tests/threads/*.test.mjs
	scripts/fuzz --seconds $(FUZZ_SECONDS)

test-unit: needs-test all
	@cmake --build build/linux --target unit_tests
	cd build/linux && $(ctest)

test-command: needs-test node-tools all
	$(node_test) tests/command/*.test.mjs

test-record: needs-ocaml+test node-tools all
	$(node_test) $(record_tests) $(screen_test) tests/record/lwt.test.mjs tests/record/production.test.mjs

test-compilers: needs-ocaml+test+toolchains+arm64 node-tools all
	scripts/describe-ocaml --check
	@$(call each_compiler,$(node_test) $(record_tests),$(system_compiler))

# This one also runs on a Mac, so it needs no package beyond the compilers.
test-portable: needs-ocaml+node+portable all
	$(node_test) $(portable_tests)

test-portable-compilers: needs-ocaml+node+portable+toolchains all
	@for name in 4.14 5.3 5.5; do echo "OCaml $$name" && scripts/with-ocaml $$name $(node_test) $(portable_tests) || exit; done

test-libraries: needs-ocaml+test+toolchains+ghc node-tools all
	$(node_test) tests/record/ghc.test.mjs
	scripts/with-ocaml 5.3-debian $(node_test) $(patsubst %,tests/record/%.test.mjs,lwt ghc)
	scripts/with-ocaml 5.4 $(node_test) $(library_tests)

test-musl: needs-ocaml+test node-tools musl
	HOLDFAST_BINARY=build/musl/holdfast scripts/with-ocaml 5.4-musl $(node_test) tests/command/*.test.mjs $(record_tests)

test-browser: needs-ocaml+test+browser node-tools all
	npm run --silent test:web
	$(node_test) tests/browser/*.test.mjs

test-export: needs-ocaml+test+browser+export node-tools all
	$(node_test) tests/export/*.test.mjs

test-install: needs-ocaml+test+ghc+package+install node-tools all
	$(node_test) tests/install/*.test.mjs

test-release: needs-ocaml+test+ghc node-tools all
	$(node_test) tests/release/*.test.mjs

test-sanitized: needs-test node-tools sanitized
	@cmake --build build/sanitized --target unit_tests
	cd build/sanitized && $(ctest)
	HOLDFAST_BINARY=build/sanitized/holdfast $(node_test) tests/command/*.test.mjs

test-threads: needs-ocaml+test+toolchains+fuzz node-tools all
	$(node_test) tests/threads/*.test.mjs

test-fuzz: needs-build+test+fuzz node-tools
	scripts/fuzz --short

fuzz: needs-build+test+fuzz node-tools
	scripts/fuzz --seconds $(FUZZ_SECONDS)

test-wine: needs-ocaml+test+browser+wine node-tools all windows
	@cmake --build build/windows --target unit_tests
	cd build/windows && ../../scripts/with-wine $(ctest)
	$(under_wine) $(node_test) tests/command/*.test.mjs
	$(under_wine) $(node_test) tests/browser/*.test.mjs

test-windows: needs-ocaml+test+toolchains+wine+portability node-tools all windows
	@for version in 4.14 4.14-i686 5.3; do scripts/with-windows-ocaml $$version true || exit; done
	@scripts/with-root wine32 scripts/with-wine true
	@scripts/ocaml-32-bit 5.3 >/dev/null
	$(under_wine) $(node_test) tests/windows/*.test.mjs

# The two exhaustive unit tests know no processor, and are slow under emulation.
test-arm64: needs-ocaml+test+package node-tools all arm64 package-arm64
	@cmake --build build/arm64 --target unit_tests
	cd build/arm64 && $(ctest) --exclude-regex 'cut_files|allocation_failures'
	@for version in 4.13 5.3; do \
		scripts/with-arm64 $$version $(node_test) tests/arm64/*.test.mjs $(emulated_tests) || exit; done

test-macos: needs-ocaml+macos+toolchains node-tools all
	$(node_test) tests/macos/*.test.mjs

package: needs-package all
	cd build/linux && cpack -B ../packages && cpack -B ../packages --config CPackSourceConfig.cmake

package-arm64: needs-package arm64
	cd build/arm64 && cpack -B ../packages

package-windows: windows
	cd build/windows && cpack

lint: needs-ocaml+test+toolchains+lint node-tools all windows
	scripts/lint $(FILES)

format: needs-lint node-tools
	scripts/lint --format $(FILES)

bench: needs-ocaml+test+bench node-tools all
	node bench/run.mjs $(BENCH)

clean:
	rm -rf build _build

.PHONY: viewer-tools node-tools FORCE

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
