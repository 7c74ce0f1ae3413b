# `make` builds fizz. See also: install, uninstall, dist, demo, test, lint, format, setup and clean.

CLANG ?= clang
JOBS ?= $(shell nproc)
GOLANGCI_VERSION := 2.12.2

# The resource folder is LLVM_ROOT/lib/clang/VERSION, also behind a wrapper such as ccache.
RESOURCES := $(shell $(CLANG) -print-resource-dir 2>/dev/null)
LLVM_ROOT := $(abspath $(RESOURCES)/../../..)
LLVM_MAJOR := $(firstword $(subst ., ,$(notdir $(RESOURCES))))
LLVM_AT_HAND := $(foreach v,14 15 16 17 18 19 20 21 22,\
	$(and $(wildcard /usr/bin/clang-$v),$(wildcard /usr/lib/llvm-$v/include/llvm),$v))

PLUGIN := lib/fizz/fizz-llvm$(LLVM_MAJOR).so
PLUGIN_BUILD := build/llvm$(LLVM_MAJOR)
GOLANGCI := build/tools/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint

# Go has no package that setup could install: Debian's is too old to read go.mod.
GO = $(if $(shell go list -m),go,$(error fizz needs Go 1.26 on PATH, from https://go.dev/dl; \
	before `sudo make install`, run `make` without sudo))

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all plugin runtime install uninstall dist setup demo test tested lint format clean

all: bin/fizz bin/fizz-c++ plugin runtime

# With their prerequisites known, `sudo make install` needs no Go after `make`.
bin/fizz bin/fizz-cc: go.mod go.sum sources.go $(addsuffix /.,cmd server plugin rt) \
		$(shell find cmd server plugin rt -mindepth 1 ! -name '* *')
	$(GO) build -buildvcs=false -o $@ ./cmd/$(@F)
	@touch $@

# Not a symbolic link, so that a link of any name to it still leads to its own.
bin/fizz-c++: bin/fizz-cc
	ln -f $< $@

plugin: $(PLUGIN)

# A folder is a prerequisite so that deleting a file in it rebuilds too.
PLUGIN_SOURCES := CMakeLists.txt plugin/. $(wildcard plugin/* server/target/abi/*.h)

lib/fizz/fizz-llvm%.so: $(PLUGIN_SOURCES)
	@$(MAKE) plugin CLANG=clang-$* LLVM_MAJOR=$*

$(PLUGIN): $(PLUGIN_SOURCES)
	$(if $(RESOURCES),,$(error cannot run $(CLANG): run `make setup`, or name one with CLANG=))
	cmake -S . -B $(PLUGIN_BUILD) --log-level=WARNING -DLLVM_DIR=$(LLVM_ROOT)/lib/cmake/llvm \
		-DCMAKE_C_COMPILER=$(LLVM_ROOT)/bin/clang -DCMAKE_CXX_COMPILER=$(LLVM_ROOT)/bin/clang++
	MAKEFLAGS=-s cmake --build $(PLUGIN_BUILD) --parallel $(JOBS)
	install -D -m 644 $(PLUGIN_BUILD)/$(@F) $@

runtime: $(foreach name,rt64 rt32 shim64 shim32,lib/fizz/libfizz$(name).a)

# Go's cache does not track headers outside the package, so their hash goes into the flags.
ABI_HASH = $(shell cat server/target/abi/*.h rt/shim/*.h | sha256sum | cut -c1-16)
GOARCH_64 := amd64
GOARCH_32 := 386

lib/fizz/libfizzrt%.a: Makefile go.mod rt/. $(wildcard rt/* rt/shim/*.h server/target/abi/*)
	CGO_ENABLED=1 GOARCH=$(GOARCH_$*) CGO_CFLAGS="-O2 -g -DFIZZ_ABI_HASH=0x$(ABI_HASH)" \
		$(GO) build -buildvcs=false -trimpath -buildmode=c-archive -o build/rt/$(@F) ./rt
	install -D -m 644 build/rt/$(@F) $@

lib/fizz/libfizzshim%.a: Makefile $(wildcard rt/shim/*) server/target/abi/module.h
	@mkdir -p build/shim $(@D)
	$(CC) -m$* @rt/shim/flags.txt -I. -fdebug-prefix-map="$(CURDIR)"=fizz -c rt/shim/shim.c -o build/shim/shim$*.o
	$(AR) rcs $@ build/shim/shim$*.o

PREFIX ?= /usr/local

# The plugins of other versions that were once built are brought up to date, as they are installed too.
install: all $(wildcard lib/fizz/*.so)
	packaging/install.sh install "$(DESTDIR)$(PREFIX)"

uninstall:
	packaging/install.sh uninstall "$(DESTDIR)$(PREFIX)"

# The versions that the archives get a plugin for, besides CLANG's: by default, all that are at hand.
LLVM_VERSIONS ?= $(LLVM_AT_HAND)

# Keeps this machine's paths out of the programs, at the cost of compiling every package again.
DIST_FLAGS ?= -trimpath

dist: $(PLUGIN) runtime $(wildcard lib/fizz/*.so) $(LLVM_VERSIONS:%=lib/fizz/fizz-llvm%.so)
	$(GO) build -buildvcs=false $(DIST_FLAGS) -ldflags=-s -o build/release/ ./cmd/fizz ./cmd/fizz-cc
	packaging/dist.sh $(LLVM_MAJOR)

setup:
	@scripts/setup.sh

# These run make again because the variables above are read before setup installs clang.
demo: setup
	@$(MAKE) all
	bin/fizz run examples/thermostat.c --time 10s -o build/demo --overwrite || [ $$? -eq 1 ]
	@echo; echo "The input that reaches the error, as a Test-Comp test:"
	@cat build/demo/findings/*/test.xml

test:
	@scripts/setup.sh test
	@$(MAKE) tested
	go test -count=1 $(TEST_FLAGS) ./...

tested: all $(patsubst %,lib/fizz/fizz-llvm%.so,$(filter 14 19,$(LLVM_AT_HAND)))

C_SOURCES = $(shell git ls-files --cached --others --exclude-standard '*.c' '*.cpp' '*.h')

lint: $(GOLANGCI)
	@scripts/setup.sh lint
	go vet ./...
	$(GOLANGCI) run
	@echo clang-format; clang-format --dry-run --Werror $(C_SOURCES)
	@echo clang-tidy; $(MAKE) -k -j$(JOBS) tidy/plugin \
		$(addprefix tidy/,$(filter-out %.h plugin/%,$(C_SOURCES)))

# As one translation unit, because nearly all the time goes into LLVM's headers.
tidy/plugin:
	@mkdir -p build; printf '#include "%s"\n' plugin/*.cpp > build/plugin.cpp
	@clang-tidy --quiet build/plugin.cpp -- -std=c++17 -I. -isystem $(LLVM_ROOT)/include \
		-fno-caret-diagnostics

tidy/%:
	@clang-tidy --quiet $* -- -I. -Iserver/target/abi -D_GNU_SOURCE -fno-caret-diagnostics

format: $(GOLANGCI)
	$(GOLANGCI) fmt
	clang-format -i $(C_SOURCES)

# conda-forge's build saves minutes of compiling.
$(GOLANGCI):
	prefix="$(abspath $(@D)/..)"; \
	command -v micromamba >/dev/null && \
		micromamba create -q -y -p "$$prefix" -c conda-forge golangci-lint=$(GOLANGCI_VERSION) || \
		GOBIN="$$prefix/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)

clean:
	rm -rf bin lib build dist

-include bench/bench.mk
