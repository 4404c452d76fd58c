# `make help` lists the targets.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O3 -g
FUZZ_SECONDS ?= 600
FUZZERS ?= $(FUZZ_SOURCES:tests/fuzz/fuzz_%.c=%)
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += --no-print-directory -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

# Without contraction, floating-point results are the same on every machine.
LANGUAGE := -std=c23 -D_GNU_SOURCE -I. -I$(BUILD) -ffp-contract=off
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes
SANITIZERS := -O1 -g -DSANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all
LIBRARIES := -Wl,--as-needed -lsqlite3 -lcsv -linih -lxxhash -lz -lcjson -lgsl -lgslcblas \
    -lCbcSolver -lClp -ldl -lm

FOLDERS := util ir strategies corpus results harness
FILES := $(sort $(shell find $(wildcard $(FOLDERS)) -path corpus/real -prune -o -type f \
    ! -name '.*' -print))
SOURCES := $(filter %.c,$(FILES))
DATA := $(filter-out %.c %.h %.md %.py %.pyc,$(FILES))
LIBRARY_SOURCES := $(filter-out harness/cli/%,$(SOURCES))
CLI_SOURCES := $(filter harness/cli/%,$(SOURCES))
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
BENCH_SOURCES := $(wildcard bench/*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/fuzz_*.c)
TOOL_SOURCES := $(wildcard scripts/vulkan/*.c)
GENERATED := $(patsubst scripts/generate/%.py,$(BUILD)/generated/%.h,$(wildcard scripts/generate/*.py))

objects = $(1:%.c=$(BUILD)/%.o)
PROGRAM := $(BUILD)/spillbench
LIBRARY := $(BUILD)/libspillbench.a
SUPPORT := $(BUILD)/libsupport.a
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
need = @scripts/install-packages.sh $(1)

.PHONY: all help run test test-all unit-tests run-unit-tests lint format corpus bench peers \
    paper test-kills fuzz install deb dist clean compiler

all: $(PROGRAM) ## Build build/spillbench

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 12

run: ## Compare the strategies on the built-in shaders: a table, plots and spillbench.db
	$(call need,build)
	@$(MAKE) all
	$(PROGRAM) run
	$(PROGRAM) plot sweep -o out/sweep.svg
	$(PROGRAM) plot pressure -o out/pressure.svg

test: ## Run the unit and property tests under the sanitizers, then the command-line tests
	$(call need,build test)
	@$(MAKE) all unit-tests
	$(PYTHON) -m pytest -q tests/cli

test-all: test ## Also run the tests that need Chromium, LaTeX, Slurm, LLVM or a Vulkan driver
	$(call need,peers test-all)
	@$(MAKE) $(TOOL_SOURCES:%.c=$(BUILD)/%)
	$(PYTHON) -m pytest -q tests/heavy

unit-tests:
	@$(MAKE) -O BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)' run-unit-tests

run-unit-tests: $(TESTS:=.run)

%.run: %
	@$< 2>&1

lint: ## Check layout, layers, warnings, scripts and Python
	$(call need,build lint)
	@$(MAKE) $(GENERATED)
	scripts/lint.sh $(LANGUAGE) $(WARNINGS)

format: ## Lay out the C and Python sources
	git ls-files -co --exclude-standard '*.c' '*.h' | xargs clang-format-22 -i
	ruff format .

corpus: ## Download the real corpus into corpus/real
	$(call need,build corpus)
	@$(MAKE) all
	$(PYTHON) scripts/corpus/fetch.py $(PROGRAM) corpus/real

bench: ## Measure the speed goals; BENCH="stages growth --seed 1" selects parts
	$(call need,build peers)
	@$(MAKE) all $(BUILD)/bench/bench >&2
	@$(PYTHON) bench/bench.py $(BUILD) $(BENCH)

peers: ## Measure LLVM and RADV on the real corpus, into spillbench.db
	$(call need,build peers)
	@$(MAKE) all $(TOOL_SOURCES:%.c=$(BUILD)/%)
	scripts/peers.sh $(BUILD)

paper: ## Make every figure in the docs again, from experiments/
	$(call need,build peers)
	@$(MAKE) all $(TOOL_SOURCES:%.c=$(BUILD)/%)
	$(PYTHON) scripts/paper.py $(PROGRAM)

test-kills: ## Kill a sweep at 200 random moments, and resume it
	$(call need,build test)
	@$(MAKE) all
	KILLS=200 $(PYTHON) -m pytest -q tests/cli/test_faults.py

fuzz: ## Fuzz each parser, or those in FUZZERS, for FUZZ_SECONDS (600)
	$(call need,build fuzz)
	@$(MAKE) all
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-22 CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
	    $(FUZZERS:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%)
	PYTHONPATH=tests $(PYTHON) -B tests/fuzz/seeds.py $(PROGRAM) $(BUILD)/fuzz/inputs
	scripts/fuzz.sh $(BUILD) $(FUZZ_SECONDS) $(FUZZERS)

install: ## Install under DESTDIR and PREFIX
	$(call need,build)
	@$(MAKE) all
	scripts/install.sh $(BUILD) $(VERSION) '$(PREFIX)' '$(DESTDIR)'

deb: ## Build a Debian package in build/
	$(call need,build deb)
	@$(MAKE) all
	scripts/deb.sh $(BUILD) $(VERSION)

dist: ## Pack the committed sources into build/
	@mkdir -p $(BUILD)
	git archive --prefix=spillbench-$(VERSION)/ -o $(BUILD)/spillbench-$(VERSION).tar.gz HEAD

clean: ## Remove all that was built
	rm -rf $(BUILD)

# A plugin calls the functions of its header in the program itself, so all are kept and exported.
$(PROGRAM): $(call objects,$(CLI_SOURCES) $(LIBRARY_SOURCES)) $(BUILD)/embedded.o
	@echo "  link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -o $@ $^ $(LIBRARIES)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/embedded.o
$(SUPPORT): $(call objects,$(SUPPORT_SOURCES))
$(LIBRARY) $(SUPPORT):
	@rm -f $@
	@$(AR) rcsT $@ $^

$(TESTS): %: %.o $(SUPPORT) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBRARIES)

$(FUZZ_SOURCES:%.c=$(BUILD)/%): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

$(BUILD)/bench/bench: $(call objects,$(BENCH_SOURCES)) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(TOOL_SOURCES:%.c=$(BUILD)/%): %: %.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lvulkan $(LIBRARIES)

compiler:
	@scripts/check-compiler.sh $(CC)

$(BUILD)/%.o: %.c | compiler $(GENERATED)
	@echo "  cc   $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/%.h: scripts/generate/%.py
	@mkdir -p $(@D)
	@$(PYTHON) $< > $@

$(BUILD)/embedded.c: $(FILES) $(wildcard $(FOLDERS:=/.)) scripts/embed.sh
	@mkdir -p $(@D)
	@scripts/embed.sh $(VERSION) $(DATA) > $@

$(BUILD)/embedded.o: $(BUILD)/embedded.c | compiler
	@$(CC) $(LANGUAGE) --embed-dir=. -c -o $@ $<

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES) $(SUPPORT_SOURCES) \
    $(BENCH_SOURCES) $(FUZZ_SOURCES) $(TOOL_SOURCES))
