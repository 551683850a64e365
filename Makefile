# make            build build/perfledger        make run     build and serve on 127.0.0.1:8000
# make test       run the tests                 make lint    check formatting and run the linters
# make sanitize   the tests, under ASan and UBSan
# make deps       install what a build needs    make format  reformat the sources
#
# `make test ONLY='massif stap'` runs the tests whose path holds one of those words, and EXCEPT
# leaves such tests out. The files in .make/ add the targets for the dashboard, packaging,
# fuzzing and benchmarks.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 2)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

BUILD ?= build
VERSION := $(shell sed -n 's/.*PERFLEDGER_VERSION "\(.*\)"/\1/p' server/base/version.h)

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
HARDENING := -fstack-protector-strong -fstack-clash-protection -fPIE
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            $(if $(WERROR),-Werror)

# Expanded when first used, which is after `make deps` has installed the libraries.
PACKAGES := libmicrohttpd jansson libpq gnutls zlib libzstd liblzma libcurl libarchive libelf \
            libdw capstone libxxhash expat yaml-0.1 yajl libdeflate libseccomp libpcre2-8
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(patsubst -I%,-isystem%,\
                     $$(shell pkg-config --cflags $(PACKAGES))))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $$(shell pkg-config --libs $(PACKAGES)))$(PACKAGE_LIBS)

LANGUAGE = -std=c11 -D_GNU_SOURCE -Iserver -I. $(PACKAGE_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) -pthread $(CFLAGS)
LINK = $(CC) $(CFLAGS) -pthread -pie -Wl,--as-needed,-z,relro,-z,now,-z,noexecstack $(LDFLAGS)
LIBS = $(PACKAGE_LIBS) -lbz2 -liberty -lm $(LDLIBS)

find = $(sort $(shell find $(1) -name node_modules -prune -o -name '$(2)' -print 2>/dev/null))

SOURCES := $(filter-out server/main.c,$(call find,server handlers,*.c))
EMBEDDED := migrations openapi
LIBRARY := $(BUILD)/libperfledger.a
PROGRAM := $(BUILD)/perfledger

TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(call find,tests/support,*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call find,tests,*_test.c))
holds = $(strip $(foreach part,$(2),$(findstring $(part),$(1))))
chosen = $(foreach test,$(1),$(if $(call holds,$(test),$(EXCEPT)),,\
             $(if $(call holds,$(test),$(or $(ONLY),/)),$(test))))

# A file in .make/ may add to these.
DEPENDENCY_GROUPS := build
EXTRA_TESTS :=
EXTRA_LINTS :=
include $(sort $(wildcard .make/*.mk))

.PHONY: all deps run test test-programs run-tests sanitized-programs sanitize
.PHONY: lint run-lints lint-layout lint-c format clean

all: $(PROGRAM)

deps:
	@.make/deps.sh $(DEPENDENCY_GROUPS)

run: deps
	@$(MAKE) all
	@exec $(PROGRAM) serve

# The benchmarks, the fuzzer and the soak test are compiled too, so that they keep up.
test:
	@.make/deps.sh $(DEPENDENCY_GROUPS) test
	@$(MAKE) $(if $(ONLY),,$(patsubst %.c,$(BUILD)/%.o,$(call find,tests/bench tests/fuzz tests/soak,*.c))) run-tests

test-programs: $(PROGRAM) $(call chosen,$(TEST_PROGRAMS))

run-tests: test-programs
	@tests/run $(BUILD) $(call chosen,$(EXTRA_TESTS) $(TEST_PROGRAMS))

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
              -fno-omit-frame-pointer

# These flags compile a third faster than -O1 -g, and a report still has its line numbers.
SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='-Og -g1 $(SANITIZERS)' EXTRA_TESTS=

sanitized-programs:
	@$(MAKE) test-programs $(SANITIZED)

sanitize:
	@.make/deps.sh $(DEPENDENCY_GROUPS) test
	@$(MAKE) run-tests $(SANITIZED)

# One sentence for a first build, instead of a page of errors from the compiler.
$(BUILD)/libraries-found:
	@pkg-config --exists $(PACKAGES) 2>/dev/null && command -v $(firstword $(CC)) >/dev/null || \
	    { echo 'The compiler or some libraries are missing: run `make deps` first.' >&2; exit 1; }
	@mkdir -p $(@D)
	@touch $@

$(BUILD)/%.o: %.c | $(BUILD)/libraries-found
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# Each name in EMBEDDED becomes the list `embedded_NAME`, of the files that its .c depends on.
$(BUILD)/embedded/migrations.c: $(wildcard migrations/*.sql)
$(BUILD)/embedded/openapi.c: $(wildcard openapi.yaml)
$(BUILD)/embedded/%.c: .make/embed.sh
	@mkdir -p $(@D)
	@.make/embed.sh embedded_$* $(sort $(filter-out $<,$^)) >$@

$(BUILD)/embedded/%.o: $(BUILD)/embedded/%.c | $(BUILD)/libraries-found
	@$(COMPILE) -c $< -o $@

$(LIBRARY): $(SOURCES:%.c=$(BUILD)/%.o) $(EMBEDDED:%=$(BUILD)/embedded/%.o)
	@rm -f $@
	@$(AR) qcs --thin $@ $^

$(PROGRAM): $(BUILD)/server/main.o $(LIBRARY)
	@echo "  LINK  $@"
	@$(LINK) $^ $(LIBS) -o $@

# Optimising a test takes longer than it saves.
$(BUILD)/tests/%_test.o: CFLAGS += -Og

$(BUILD)/tests/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) qcs --thin $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(BUILD)/tests/libsupport.a $(LIBRARY)
	@$(LINK) $^ $(LIBS) -lcmocka -o $@

# `make lint FILES='a.c b.c'` checks only those C files.
C_FILES = $(or $(FILES),$(call find,server handlers tests,*.[ch]))
SCRIPTS = $(shell grep -rlE --exclude-dir=node_modules '^.!/(usr/)?bin/(env )?(ba)?sh' \
                      .ci .make docker tests 2>/dev/null)

lint:
	@.make/deps.sh $(DEPENDENCY_GROUPS) test lint
	@$(MAKE) run-lints

# clang-tidy comes last, since it alone keeps all the cores busy to its end.
run-lints: $(if $(FILES),,$(EXTRA_LINTS)) lint-layout lint-c

lint-layout:
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck $(SCRIPTS)
	@.make/layers.sh

# clang-tidy takes as long to start as to check a file, so each run of it gets several. The
# programs among the fixtures are for other compilers and processors.
lint-c:
	@echo $(filter-out tests/fixtures/%,$(filter %.c,$(C_FILES))) | xargs -r -P $$(nproc) -n 16 sh -c \
	    'found=$$(clang-tidy --quiet "$$@" -- $(LANGUAGE) 2>&1) || { echo "$$found"; exit 1; }' sh

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(call find,$(BUILD)/server $(BUILD)/handlers $(BUILD)/tests,*.d)
