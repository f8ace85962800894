# make            builds build/feedtop
# make demo       builds it and opens the demo
# make test       runs the tests that need no server, also under the sanitizers
# make test-services  runs those against brokers, a mail server, Alertmanager, nginx, PostgreSQL and an exporter, on loopback
# make lint       checks format, clang-tidy, layers and the Python
# make bench      times it beside DuckDB and Polars
# Each installs the packages that it lacks, on Debian and Ubuntu.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
BENCH_PYTHON ?= python3
JOBS := $(shell getconf _NPROCESSORS_ONLN)

PACKAGES := ncursesw json-c yaml-0.1 libpcre2-8 libxxhash zlib expat
# The connectors are optional. A build without one names it when a config asks for it.
CONNECTORS ?= $(foreach package,libcurl sqlite3 libpq libmosquitto rdkafka,$(shell pkg-config --exists $(package) && echo $(package)))
PACKAGES += $(CONNECTORS)
LEFT_OUT := $(if $(filter libcurl,$(CONNECTORS)),,src/net/curl.c src/net/request.c src/net/fetch.c src/source/http.c \
		$(patsubst %,src/sink/%.c,smtp webhook slack alertmanager)) \
	$(if $(filter sqlite3,$(CONNECTORS)),,src/sink/sqlite.c src/database/sqlite.c src/store/sqlite.c) \
	$(if $(filter libmosquitto,$(CONNECTORS)),,$(wildcard src/*/mqtt*.c)) \
	$(if $(filter rdkafka,$(CONNECTORS)),,$(wildcard src/*/*kafka*.c)) \
	$(if $(filter libpq,$(CONNECTORS)),,src/database/postgres.c)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wwrite-strings -Wundef -Wno-unused-parameter -Wno-missing-field-initializers
# No fused multiply-add: results must not depend on the processor.
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd \
	$(CONNECTORS:%=-DWITH_%)
COMPILE = $(CC) $(LANGUAGE) $(shell pkg-config --cflags $(PACKAGES)) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread
LIBRARIES = $(shell pkg-config --libs $(filter-out libcurl libpq libmosquitto rdkafka,$(PACKAGES))) -lcsv -ldl -lm -pthread
# The sanitized build also takes the portable paths, so that both kinds are tested.
SANITIZED := BUILD=$(BUILD)/sanitized \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DFEEDTOP_PORTABLE'

SOURCES := $(filter-out $(LEFT_OUT),$(wildcard src/*/*.c))
# A kernel is also built for each newer x86 instruction set; see base/kernel.h.
KERNELS := $(wildcard src/*/*_kernel.c)
VECTOR_SETS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512)
FOR_avx2 := -DKERNEL_SET=avx2 -mavx2 -mbmi -mbmi2 -mpopcnt
FOR_avx512 := $(subst =avx2,=avx512,$(FOR_avx2)) $(patsubst %,-mavx512%,f bw cd dq vl vbmi vbmi2)
DEMOS := $(sort $(wildcard config/demos/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/src/sim/demo_files.o $(BUILD)/src/report/style.o \
	$(BUILD)/src/store/layout.o $(BUILD)/src/engine/fingerprint.o \
	$(foreach set,$(VECTOR_SETS),$(KERNELS:%.c=$(BUILD)/%.$(set).o))
LIBRARY := $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
TEST_SOURCES := $(wildcard tests/unit/*/*.c tests/screen/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/tests/support.o
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
C_FILES := $(wildcard src/*/*.[ch] include/feedtop/*/*.h tests/*.[ch] tests/bench/*.c) $(TEST_SOURCES)
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all demo test test-services unit lint format bench clean
.SECONDARY:

all:
	@.ci/packages build
	@$(SUBMAKE) $(BUILD)/feedtop

demo: all
	$(BUILD)/feedtop demo

test:
	@.ci/packages build test
	@$(SUBMAKE) unit $(BUILD)/feedtop
	@for set in plain avx2; do FEEDTOP_VECTORS=$$set $(SUBMAKE) unit || exit 1; done
	@$(SUBMAKE) unit $(BUILD)/sanitized/feedtop $(SANITIZED)
	FEEDTOP=$(BUILD)/sanitized/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider -m 'not large' tests/e2e
	FEEDTOP=$(BUILD)/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider tests/e2e

test-services: all
	@.ci/packages test services brokers
	FEEDTOP=$(BUILD)/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider tests/services

unit: $(TESTS)
	@status=0; for test in $(TESTS); do $$test || status=1; done; exit $$status

lint:
	@.ci/packages build test lint
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$(JOBS) -I{} \
		clang-tidy --quiet {} -- -fno-caret-diagnostics $(LANGUAGE) -Itests $$(pkg-config --cflags $(PACKAGES)) $(WARNINGS)
	@$(foreach set,$(VECTOR_SETS),$(foreach kernel,$(KERNELS),\
		clang-tidy --quiet $(kernel) -- -fno-caret-diagnostics $(LANGUAGE) $(FOR_$(set)) $(WARNINGS) &&)) true
	.ci/layers
	$(PYTHON) -m flake8 --max-line-length=100 tests
	$(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy tests/bench

format:
	clang-format -i $(C_FILES)

bench: all
	@.ci/packages brokers
	@$(SUBMAKE) $(BUILD)/generate $(BUILD)/fleet
	$(BENCH_PYTHON) tests/bench/bench.py $(BUILD) $(PARTS)

clean:
	rm -rf $(BUILD)

$(BUILD)/feedtop: $(OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/generate $(BUILD)/fleet: $(BUILD)/%: $(BUILD)/tests/bench/%.o $(filter $(BUILD)/src/base/%,$(OBJECTS))
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(TESTS): %: %.o $(BUILD)/tests/support.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) $(if $(filter tests/%,$<),-Itests) -MMD -MP -c $< -o $@

$(BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	@$(COMPILE) $(FOR_avx2) -MMD -MP -c $< -o $@

$(BUILD)/%.avx512.o: %.c
	@mkdir -p $(@D)
	@$(COMPILE) $(FOR_avx512) -MMD -MP -c $< -o $@

# Prints a file as a C string.
AS_STRING = od -An -v -to1 $(1) | sed 's/ /\\/g; s/.*/"&"/'
COMPILE_INPUT = $(COMPILE) -Isrc/sim -x c -c - -o $@

$(BUILD)/src/sim/demo_files.o: $(DEMOS) config/demos
	@mkdir -p $(@D)
	@{ echo '#include "simulations.h"'; echo 'const struct demo_file demo_files[] = {'; \
	for file in $(DEMOS); do echo "{\"$${file##*/}\","; $(call AS_STRING,$$file); echo '},'; done; echo '{0}};'; } | $(COMPILE_INPUT)

$(BUILD)/src/report/style.o: src/report/style.css
	@mkdir -p $(@D)
	@{ echo 'const char report_style[] ='; $(call AS_STRING,$<); echo ';'; } | $(COMPILE_INPUT)

$(BUILD)/src/store/layout.o: src/store/layout.sql
	@mkdir -p $(@D)
	@{ echo 'const char store_layout[] ='; $(call AS_STRING,$<); echo ';'; } | $(COMPILE_INPUT)

# Of the sources that have a say in saved state, and of the machine that lays it out.
STATEFUL := $(sort $(wildcard $(foreach folder,base data stat format order expr pattern profile alert reference engine,src/$(folder)/* include/feedtop/$(folder)/*)))
$(BUILD)/src/engine/fingerprint.o: $(STATEFUL)
	@mkdir -p $(@D)
	@echo "const char build_fingerprint[] = \"$$(cat $^ | cksum) $$($(CC) -dumpmachine)\";" | $(COMPILE_INPUT)

-include tests/fuzz/fuzz.mk
-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
