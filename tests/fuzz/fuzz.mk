# make fuzz          runs each libFuzzer target in turn, under ASan and UBSan; it needs clang
#                    FUZZ_SECONDS=60 sets how long each runs, and FUZZ_TARGETS=config which
# make test-threads  runs the threaded end-to-end tests under ThreadSanitizer
# `make test` replays tests/fuzz/cases, with any compiler. See docs/hardening.md.

FUZZ_ALL := formats expressions config references store
FUZZ_TARGETS ?= $(FUZZ_ALL)
FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?=
FUZZ_CC ?= clang
FUZZ := $(BUILD)/fuzz
# Empty slices add 0 to NULL, which every compiler allows and only clang reports.
FUZZED := BUILD=$(FUZZ) CC=$(FUZZ_CC) FUZZING=yes \
	CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all'
THREADED := BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread -DFEEDTOP_PORTABLE'
THREADED_TESTS := $(patsubst %,tests/e2e/test_%.py,attach changes dashboard delivery following joins \
	network reading restarts rules soak store tables)

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_SHARED := $(BUILD)/tests/fuzz/fixture.o $(LIBRARY)
REPLAYERS := $(FUZZ_ALL:%=$(BUILD)/tests/fuzz/%_replay)
MODEL_SEEDERS := $(patsubst %,$(BUILD)/tests/fuzz/%_seeder,fields refusal regression tree)
SEEDERS := $(MODEL_SEEDERS) $(BUILD)/tests/fuzz/tally_seeder
C_FILES += $(FUZZ_SOURCES) $(wildcard tests/fuzz/*.h)

.PHONY: fuzz fuzz-seeds fuzz-cases test-threads

fuzz: fuzz-seeds
	+@$(SUBMAKE) $(FUZZED) $(FUZZ_TARGETS:%=$(FUZZ)/%_fuzzer)
	@for target in $(FUZZ_TARGETS); do \
		mkdir -p $(FUZZ)/corpus/$$target $(FUZZ)/faults && \
		$(FUZZ)/$${target}_fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 \
			-entropic_scale_per_exec_time=1 -print_final_stats=1 \
			-dict=$(FUZZ)/seeds/$$target.dict \
			-artifact_prefix=$(FUZZ)/faults/$$target- $(FUZZ_FLAGS) \
			$(FUZZ)/corpus/$$target $(FUZZ)/seeds/$$target tests/fuzz/cases/$$target || exit 1; \
	done

fuzz-seeds: all
	+@$(SUBMAKE) $(SEEDERS)
	@$(PYTHON) tests/fuzz/seeds.py $(BUILD)/feedtop $(FUZZ)/seeds $(SEEDERS)

unit: fuzz-cases

fuzz-cases: $(REPLAYERS)
	@for target in $(FUZZ_ALL); do \
		$(BUILD)/tests/fuzz/$${target}_replay tests/fuzz/cases/$$target/* || exit 1; done

test-threads:
	@.ci/packages $(TO_BUILD) test
	+@$(SUBMAKE) $(BUILD)/threads/feedtop $(THREADED)
	TSAN_OPTIONS=halt_on_error=1 FEEDTOP=$(BUILD)/threads/feedtop \
		$(PYTHON) -m pytest -q -p no:cacheprovider -m 'not large' $(THREADED_TESTS)

$(REPLAYERS): %_replay: %_fuzz.o $(BUILD)/tests/fuzz/replay.o $(FUZZ_SHARED)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(MODEL_SEEDERS): $(BUILD)/tests/fuzz/%_seeder: $(BUILD)/tests/unit/model/%_test.o \
		$(BUILD)/tests/fuzz/model_seeder.o $(BUILD)/tests/support.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=model_load $^ $(LIBRARIES) -lcmocka -o $@

$(BUILD)/tests/fuzz/tally_seeder: %: %.o $(FUZZ_SHARED)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/fuzz/store_replay $(BUILD)/store_fuzzer: $(BUILD)/tests/fuzz/damaged_store.o

$(BUILD)/tests/fuzz/formats_replay $(BUILD)/formats_fuzzer: $(BUILD)/tests/fuzz/lanes.o

ifdef FUZZING
$(BUILD)/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/redzones.o $(FUZZ_SHARED)
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -Wl,--wrap=arena_reset $^ $(LIBRARIES) -o $@

$(BUILD)/references_fuzzer: $(BUILD)/tests/fuzz/xml_mutator.o

# These keep their arrays in arenas, where ASan would not see an overrun.
$(foreach folder,config expr model pattern reference,$(BUILD)/src/$(folder)/%.o): \
	CPPFLAGS += -Darena_allocate=allocate_with_redzone
endif

-include $(FUZZ_SOURCES:%.c=$(BUILD)/%.d)
