# make            build/egret
# make tests      the unit test runner, the race test and the programs behind the benchmarks
# make bench      time egret beside its peers; BENCH_FLAGS are those of scripts/bench --help
# make install    into PREFIX, under DESTDIR if that is set; make uninstall undoes it
# make deb        build/deb/egret_VERSION_ARCHITECTURE.deb
#
# BUILD=dir keeps a second configuration apart; SANITIZE=address,undefined or SANITIZE=thread
# instruments it; WERROR=1 makes warnings errors.

BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
OPENVINO ?= build/openvino
UNITDIR ?= $(PREFIX)/lib/systemd/system

PACKAGES := gstreamer-app-1.0 gstreamer-video-1.0 gdk-pixbuf-2.0 gio-2.0 libuv \
            jansson libmicrohttpd libsystemd libturbojpeg libxml-2.0 yaml-0.1 zlib sqlite3 \
            libmosquitto libcurl libexif libavformat libavcodec libavutil
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
            $(if $(WERROR),-Werror)
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
              -fno-omit-frame-pointer)

DIALECT := -std=c11 -D_GNU_SOURCE -I.
PREPROCESS := $(DIALECT) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
# Fused multiply-adds round differently, and only some processors have them.
ARITHMETIC := -fno-math-errno -ffp-contract=off
# GCC 12 on x86 can lose a store to a large struct that it then copies inline, so it calls memcpy.
COPIES := $(shell $(CC) -mstringop-strategy=libcall -E - </dev/null >/dev/null 2>&1 && \
          echo -mstringop-strategy=libcall)
COMPILE = $(CC) $(PREPROCESS) $(CPPFLAGS) $(WARNINGS) -fopenmp $(ARITHMETIC) $(COPIES) \
          $(INSTRUMENT) $(CFLAGS)
LINK = $(CC) -fopenmp $(INSTRUMENT) $(CFLAGS) $(LDFLAGS)
# 64-bit atomics are library calls on some 32-bit processors.
LIBRARIES := $(shell pkg-config --libs $(PACKAGES)) -lcsv -lyuv -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

# In the order of their imports: scripts/check-imports holds each to those before it.
ROOTS := base detector teacher learner tracker pipeline media dataset config proto daemon
FOLDERS := $(filter-out teacher/%,$(foreach root,$(ROOTS),$(root) $(root)/* $(root)/*/*))
ASSETS := $(sort $(wildcard daemon/page/* proto/openapi.json))
LIBRARY_OBJECTS := $(call objects,$(FOLDERS)) $(BUILD)/obj/bundle.o
CLI_OBJECTS := $(call objects,cli)
UNIT_OBJECTS := $(call objects,$(addprefix tests/,$(FOLDERS) fuzz))
SUPPORT_OBJECTS := $(call objects,tests/support)
RACE_OBJECTS := $(call objects,tests/race)
EXPERIMENT_OBJECTS := $(call objects,bench)
CROSS_OBJECTS := $(call objects,tests/cross) $(BUILD)/obj/tests/detector/kernel_trials.o \
                 $(filter $(BUILD)/obj/detector/kernels/%,$(LIBRARY_OBJECTS))

.PHONY: all runtime tests bench install uninstall deb clean print-flags FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/egret runtime

tests: $(BUILD)/unit-tests $(BUILD)/race-test $(BUILD)/gob-experiment $(BUILD)/count-crossings

ifneq ($(findstring address,$(SANITIZE)),)
$(addprefix $(BUILD)/,egret unit-tests race-test gob-experiment count-crossings): $(call objects,tests/sanitizer)
LINK += -Wl,--wrap=gst_init_check
endif

$(BUILD)/race-%: LINK += -Wl,--wrap=priority_lower,--wrap=analysis_pool_is_crowded
ifeq ($(SANITIZE),thread)
$(BUILD)/race-%: LINK += -Wl,--wrap=g_atomic_rc_box_release_full,--wrap=g_bytes_unref
endif

$(BUILD)/libegret.a: $(LIBRARY_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/egret: $(CLI_OBJECTS) $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(SUPPORT_OBJECTS) $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES) -lcriterion

$(BUILD)/race-test: $(RACE_OBJECTS) $(SUPPORT_OBJECTS) $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES)

# The program itself, on the race test's video source.
$(BUILD)/race-egret: $(CLI_OBJECTS) $(filter-out %/swap_under_load.o,$(RACE_OBJECTS)) \
                     $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/gob-experiment: $(EXPERIMENT_OBJECTS) $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/count-crossings: $(call objects,bench/counting) $(BUILD)/libegret.a
	$(LINK) -o $@ $^ $(LIBRARIES)

# Static and without libraries, so that a bare cross compiler builds it and an emulator runs it.
$(BUILD)/kernel-test: PREPROCESS := $(DIALECT)
$(BUILD)/kernel-test: $(CROSS_OBJECTS)
	$(LINK) -static -o $@ $^

# The teacher's runtime is a shared library, which every configuration of the program can load.
ifeq ($(OPENVINO),)
runtime:
else
runtime:
	@mkdir -p $(dir $(OPENVINO))
	@if flock $(OPENVINO).lock $(MAKE) --silent $(OPENVINO)/licenses >$(OPENVINO).log 2>&1; \
	then flock $(OPENVINO).lock $(MAKE) --no-print-directory --silent $(OPENVINO)/lib/runtime.so; \
	else echo "OpenVINO cannot be had, so egret will run on the cascade alone; see $(OPENVINO).log"; fi
endif

$(OPENVINO)/licenses: teacher/runtime/requirements.txt
	scripts/fetch-runtime $(OPENVINO)
	touch $@

$(OPENVINO)/lib/runtime.so: teacher/runtime/openvino.c base/error.c teacher/runtime/runtime.h
	$(CC) $(DIALECT) -isystem $(OPENVINO)/include $(CPPFLAGS) $(WARNINGS) -O2 $(LDFLAGS) -s -shared \
	    -fPIC -fvisibility=hidden -Wl,-rpath,'$$ORIGIN' -o $@ $(filter %.c,$^) $(@D)/libopenvino_c.so.*

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The list is rewritten only when it differs, which is how make learns that an asset came or went.
$(BUILD)/bundle.xml: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' '<gresources><gresource prefix="/egret">' \
	    $(foreach asset,$(ASSETS),'<file alias="$(notdir $(asset))">$(asset)</file>') \
	    '</gresource></gresources>' >$@.new
	@cmp -s $@.new $@ && $(RM) $@.new || mv $@.new $@

$(BUILD)/bundle.c: $(BUILD)/bundle.xml $(ASSETS)
	glib-compile-resources --generate-source --internal --c-name=bundle --target=$@ $<

$(BUILD)/obj/bundle.o: $(BUILD)/bundle.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# Criterion's macros compile three times as fast this way, and the library does the work.
$(UNIT_OBJECTS): COMPILE += -O0

# Only these files may use wider instructions; kernels.c picks among them at run time.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/obj/detector/kernels/avx2.o: COMPILE += -mavx2
$(BUILD)/obj/detector/kernels/avx512.o: COMPILE += -mavx512bw
endif

bench: $(BUILD)/egret
	scripts/bench $< $(BENCH_FLAGS)

# The program looks for its model from where it is itself: see base/files.c.
ROOT = $(DESTDIR)$(PREFIX)
UNIT = $(DESTDIR)$(UNITDIR)/egret.service

install: all
	install -D -t "$(ROOT)/bin" $(BUILD)/egret
	install -D -m 644 -t "$(ROOT)/share/egret/models" models/person models/teacher.onnx
	if [ -e "$(OPENVINO)/lib/runtime.so" ]; then \
	    install -D -m 644 -t "$(ROOT)/lib/egret" $(OPENVINO)/lib/* && \
	    install -D -m 644 -t "$(ROOT)/share/doc/egret/openvino" $(OPENVINO)/licenses/*; \
	fi
	install -D -m 644 -t "$(ROOT)/share/man/man1" docs/egret.1
	install -D -m 644 -t "$(ROOT)/share/doc/egret" README.md CHANGELOG.md LICENSE
	install -D -m 644 -t "$(ROOT)/share/doc/egret/docs" $(filter-out %.1,$(wildcard docs/*.*))
	install -D -m 644 -t "$(ROOT)/share/doc/egret/config" config/egret.conf config/*.yaml
	install -D -m 644 systemd/egret.service "$(UNIT)"
	sed -i 's|=/usr/bin/egret |="$(PREFIX)/bin/egret" |' "$(UNIT)"

uninstall:
	$(RM) "$(ROOT)/bin/egret" "$(ROOT)/share/egret/models/person" \
	    "$(ROOT)/share/egret/models/teacher.onnx" \
	    "$(ROOT)/share/man/man1/egret.1" "$(UNIT)"
	$(RM) -r "$(ROOT)/share/doc/egret" "$(ROOT)/lib/egret"
	-rmdir "$(ROOT)/share/egret/models" "$(ROOT)/share/egret"

# From a copy and with none of this make's settings: Debian's tools choose their own flags, leave
# files among the sources, and write to the folder above them. The runtime is fetched once.
deb: runtime
	$(RM) -r $(BUILD)/deb
	mkdir -p $(BUILD)/deb/source
	cp -r --preserve=timestamps Makefile *.md LICENSE $(ROOTS) cli debian docs models scripts \
	    systemd $(BUILD)/deb/source
	[ ! -d "$(OPENVINO)" ] || cp -a $(OPENVINO) $(BUILD)/deb/source/openvino
	$(RM) $(BUILD)/deb/source/openvino/lib/runtime.so
	cd $(BUILD)/deb/source && env -u MAKEFLAGS -u BUILD -u SANITIZE \
	    OPENVINO=$(if $(OPENVINO),openvino) dpkg-buildpackage -b --no-sign

# What clang-tidy needs to parse the sources.
print-flags:
	@echo $(PREPROCESS) -isystem $(OPENVINO)/include -fopenmp -mavx512bw

clean:
	$(RM) -r $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d \
                    $(BUILD)/obj/*/*/*/*/*.d)
