# Read after the Makefile, by scripts/fuzz.

FUZZ_OBJECTS := $(filter-out %_test.o,$(call objects,tests/fuzz tests/fuzz/libfuzzer tests/sanitizer))

# The instrumented loops cannot be vectorised as they ask.
WARNINGS += -Wno-pass-failed

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(SUPPORT_OBJECTS) $(BUILD)/libegret.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

# Tracing each comparison in the loops over pixels would slow a run many times, and guide nothing.
$(BUILD)/obj/detector/kernels/%.o $(BUILD)/obj/pipeline/%.o \
    $(BUILD)/obj/learner/%.o $(BUILD)/obj/tracker/%.o: \
    COMPILE += -fno-sanitize-coverage=trace-cmp
