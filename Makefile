# make            builds build/feedtop
# make demo       builds it and opens the demo
# make install    installs it under PREFIX (default /usr/local), within DESTDIR; make uninstall undoes that
# make deb        makes a Debian package in build/
# make test       runs the tests that need no server, also under the sanitizers
# make test-services  runs those against brokers, a mail server, Alertmanager, nginx, PostgreSQL and an exporter, on loopback
# make lint       checks format, clang-tidy, layers and the Python
# make bench      times it beside DuckDB and Polars
# make screenshot draws the README's picture again
# Each installs the packages that it lacks, on Debian and Ubuntu.
# This needs GNU make, but nothing newer than macOS's 3.81.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
BENCH_PYTHON ?= python3
JOBS := $(shell getconf _NPROCESSORS_ONLN)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/feedtop
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system

PKG_CONFIG ?= pkg-config
ifeq ($(shell uname -s),Darwin)
# Homebrew keeps some libraries out of the usual places, and libcsv has no pkg-config file.
BREW := $(shell brew --prefix 2>/dev/null)
PKG_CONFIG := PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$(BREW)/opt/ncurses/lib/pkgconfig:$(BREW)/opt/libpq/lib/pkgconfig" $(PKG_CONFIG)
SYSTEM_FLAGS := -D_DARWIN_C_SOURCE -DNCURSES_WIDECHAR=1 -idirafter $(BREW)/include
SYSTEM_LIBRARIES := -L$(BREW)/lib -liconv -Wl,-rpath,$(BREW)/lib -Wl,-rpath,$(BREW)/opt/libpq/lib
else
SYSTEM_LIBRARIES := -ldl
UNITS := $(UNITDIR)/feedtop@.service
endif

PACKAGES := ncursesw json-c yaml-0.1 libpcre2-8 libxxhash zlib expat
# The connectors are optional. A build without one names it when a config asks for it.
CONNECTORS ?= $(foreach package,libcurl sqlite3 libpq libmosquitto rdkafka,$(shell $(PKG_CONFIG) --exists $(package) 2>/dev/null && echo $(package)))
PACKAGES += $(CONNECTORS)
# These are not linked, but loaded on first use; see base/library.h.
LOADED := $(filter-out sqlite3,$(CONNECTORS))
# What .ci/packages is asked for: every connector, unless some were chosen.
TO_BUILD := $(if $(filter file,$(origin CONNECTORS)),build,core $(CONNECTORS))
LEFT_OUT := $(if $(filter libcurl,$(CONNECTORS)),,src/net/curl.c src/net/request.c src/net/fetch.c src/source/http.c \
		$(patsubst %,src/sink/%.c,smtp webhook slack alertmanager)) \
	$(if $(filter sqlite3,$(CONNECTORS)),,src/sink/sqlite.c src/database/sqlite.c src/store/sqlite.c) \
	$(if $(filter libmosquitto,$(CONNECTORS)),,$(wildcard src/*/mqtt*.c)) \
	$(if $(filter rdkafka,$(CONNECTORS)),,$(wildcard src/*/*kafka*.c tests/unit/*/*kafka*.c)) \
	$(if $(filter libpq,$(CONNECTORS)),,src/database/postgres.c)
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wwrite-strings -Wundef -Wno-unused-parameter -Wno-missing-field-initializers
# A loop's `omp simd` is only a hint, which clang may decline.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
# No fused multiply-add, and a signed char on ARM too: results must not depend on the processor.
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -ffp-contract=off -fsigned-char -fno-math-errno -fno-trapping-math -fopenmp-simd \
	$(CONNECTORS:%=-DWITH_%) $(SYSTEM_FLAGS)
COMPILE = $(CC) $(LANGUAGE) $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread
LIBRARIES = $(shell $(PKG_CONFIG) --libs $(filter-out $(LOADED),$(PACKAGES))) $(SYSTEM_LIBRARIES) -lcsv -lm -pthread
# The sanitized build also takes the portable paths, so that both kinds are tested.
SANITIZED := BUILD=$(BUILD)/sanitized \
	CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -DFEEDTOP_PORTABLE'

SOURCES := $(filter-out $(LEFT_OUT),$(wildcard src/*/*.c))
# A kernel is also built for each newer x86 instruction set; see base/kernel.h.
KERNELS := $(wildcard src/*/*_kernel.c)
VECTOR_SETS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FOR_avx2 := -DKERNEL_SET=avx2 -mavx2 -mbmi -mbmi2 -mpopcnt
FOR_avx512 := $(subst =avx2,=avx512,$(FOR_avx2)) $(patsubst %,-mavx512%,f bw cd dq vl vbmi vbmi2)
DEMOS := $(sort $(wildcard config/demos/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/src/sim/demo_files.o $(BUILD)/src/report/style.o \
	$(BUILD)/src/store/layout.o $(BUILD)/src/engine/fingerprint.o \
	$(foreach set,$(VECTOR_SETS),$(KERNELS:%.c=$(BUILD)/%.$(set).o))
LIBRARY := $(filter-out $(BUILD)/src/cli/% $(BUILD)/src/manual/%,$(OBJECTS))
TEST_SOURCES := $(filter-out $(LEFT_OUT),$(wildcard tests/unit/*/*.c tests/screen/*.c))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/tests/support.o
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
C_FILES := $(wildcard src/*/*.[ch] include/feedtop/*/*.h tests/*.[ch] tests/bench/*.c) $(TEST_SOURCES)
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all demo install uninstall deb test test-services unit lint format bench screenshot clean
.SECONDARY:

all:
	@.ci/packages $(TO_BUILD)
	+@$(SUBMAKE) $(BUILD)/feedtop

demo: all
	$(BUILD)/feedtop demo

# What feedtop --generate prints, and where each goes.
GENERATED := man:$(MANDIR)/man1/feedtop.1 bash:$(BASHDIR)/feedtop zsh:$(ZSHDIR)/_feedtop \
	schema:$(DATADIR)/feedtop/config.schema.json
# They keep their places, so that their links hold.
DOCUMENTS := README.md CHANGELOG.md $(wildcard docs/*.md docs/*.png config/*.* config/demos/*)
# A new file each time, so that a running program is not written over.
PUT = mkdir -p "$$(dirname "$(DESTDIR)$(2)")" && rm -f "$(DESTDIR)$(2)" && $(1) >"$(DESTDIR)$(2)"

install: all
	@umask 022; $(call PUT,cat $(BUILD)/feedtop,$(BINDIR)/feedtop) && chmod 755 "$(DESTDIR)$(BINDIR)/feedtop"
	@umask 022; for pair in $(GENERATED); do $(call PUT,$(BUILD)/feedtop --generate $${pair%%:*},$${pair#*:}) || exit 1; done
	@umask 022; for file in $(DOCUMENTS); do $(call PUT,cat $$file,$(DOCDIR)/$$file) || exit 1; done
	@umask 022; for unit in $(UNITS); do $(call PUT,sed 's|^ExecStart=|&$(BINDIR)/|' config/feedtop@.service,$$unit) || exit 1; done
	@echo "Installed $(DESTDIR)$(BINDIR)/feedtop"

uninstall:
	@rm -f "$(DESTDIR)$(BINDIR)/feedtop" $(foreach file,$(UNITS) $(DOCUMENTS:%=$(DOCDIR)/%),"$(DESTDIR)$(file)")
	@for pair in $(GENERATED); do rm -f "$(DESTDIR)$${pair#*:}"; done
	@for folder in $(addprefix $(DOCDIR)/,config/demos config docs) $(DOCDIR) $(DATADIR)/feedtop; do \
		rmdir "$(DESTDIR)$$folder" 2>/dev/null || true; done

deb: all
	@.ci/packages deb
	@rm -rf $(BUILD)/deb
	+@$(SUBMAKE) install DESTDIR=$(BUILD)/deb/debian/feedtop PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions >/dev/null
	@.ci/deb $(BUILD)/deb $(BUILD) $(LOADED)

test:
	@.ci/packages $(TO_BUILD) test
	+@$(SUBMAKE) unit $(BUILD)/feedtop
	+@for set in plain avx2; do FEEDTOP_VECTORS=$$set $(SUBMAKE) unit || exit 1; done
	+@$(SUBMAKE) unit $(BUILD)/sanitized/feedtop $(SANITIZED)
	FEEDTOP=$(BUILD)/sanitized/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider -m 'not large' tests/e2e
	FEEDTOP=$(BUILD)/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider tests/e2e

test-services: all
	@.ci/packages test services brokers
	FEEDTOP=$(BUILD)/feedtop $(PYTHON) -m pytest -q -p no:cacheprovider tests/services

unit: $(TESTS)
	@status=0; for test in $(TESTS); do $$test || status=1; done; exit $$status

lint:
	@.ci/packages $(TO_BUILD) test lint
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$(JOBS) -I{} \
		clang-tidy --quiet {} -- -fno-caret-diagnostics $(LANGUAGE) -Itests $$($(PKG_CONFIG) --cflags $(PACKAGES)) $(WARNINGS)
	@$(foreach set,$(VECTOR_SETS),$(foreach kernel,$(KERNELS),\
		clang-tidy --quiet $(kernel) -- -fno-caret-diagnostics $(LANGUAGE) $(FOR_$(set)) $(WARNINGS) &&)) true
	.ci/layers
	.ci/portability
	$(PYTHON) -m flake8 --max-line-length=100 tests docs
	$(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy tests/bench docs/screenshot.py

format:
	clang-format -i $(C_FILES)

bench: all
	@.ci/packages brokers bench
	+@$(SUBMAKE) $(BUILD)/generate $(BUILD)/fleet
	$(BENCH_PYTHON) tests/bench/bench.py $(BUILD) $(PARTS)

screenshot: all
	@.ci/packages test screenshot
	$(PYTHON) docs/screenshot.py $(BUILD)/feedtop docs/screenshot.png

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

# The files that ask which connectors there are get built again when that changes.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -l 'def WITH_' $(SOURCES))): $(BUILD)/connectors
ifneq ($(shell cat $(BUILD)/connectors 2>/dev/null),$(strip with $(CONNECTORS)))
.PHONY: $(BUILD)/connectors
endif
$(BUILD)/connectors:
	@mkdir -p $(@D)
	@echo $(strip with $(CONNECTORS)) >$@

# Prints a file as a C string. BSD's od pads with more spaces than GNU's.
AS_STRING = od -An -v -to1 $(1) | sed 's/ *$$//; s/  */\\/g; s/.*/"&"/'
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
STATEFUL := $(sort $(wildcard $(foreach folder,base data stat format order expr pattern profile alert reference intake pipeline engine,src/$(folder)/* include/feedtop/$(folder)/*)))
$(BUILD)/src/engine/fingerprint.o: $(STATEFUL)
	@mkdir -p $(@D)
	@echo "const char build_fingerprint[] = \"$$(cat $^ | cksum) $$($(CC) -dumpmachine)\";" | $(COMPILE_INPUT)

-include tests/fuzz/fuzz.mk
-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
