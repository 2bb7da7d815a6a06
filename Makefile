PREFIX ?= /usr/local
DESTDIR ?=
GO ?= go

# The binary is remade only when these change, so that "sudo make install"
# after "make" needs no Go on root's PATH.
SOURCES := go.mod go.sum $(shell find check cmd diffing internal report sandbox variations -name testdata -prune -o -type f ! -name '*_test.go' -print)

# The builds that sandrepro runs must not take themselves for part of this one.
OUTSIDE_MAKE = env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS

.PHONY: all demo test test-all test-race test-old-kernel test-arm64 vet-arm64 lint bench install uninstall dist clean

all: bin/sandrepro

bin/sandrepro: $(SOURCES)
	@scripts/install-packages scripts/build-packages.txt
	CGO_ENABLED=1 $(GO) build -o $@ ./cmd/sandrepro

DEMO = bin/sandrepro check examples/greeter --artifact out/greeter.tar.gz -- make

# Status 1 is what the example is for: it leaks.
demo: bin/sandrepro
	@echo "$(DEMO)"
	@$(OUTSIDE_MAKE) $(DEMO); test $$? -eq 1

# "make lint" vets. The end-to-end tests take most of go's default of ten minutes on two slow cores.
TEST = $(OUTSIDE_MAKE) $(GO) test -vet=off -timeout 30m

test:
	@scripts/install-packages scripts/build-packages.txt scripts/test-packages.txt
	$(TEST) ./...

test-all:
	@scripts/install-packages scripts/build-packages.txt scripts/test-packages.txt
	$(TEST) ./cmd/sandrepro ./sandbox -all

# For programs that are only vetted or briefly run, where optimising would take more time than it saves.
UNOPTIMISED = -gcflags='all=-N -l -dwarf=false'

# The packages that share data between goroutines. -short leaves out what starts a sandbox,
# whose supervisor would be the test's own program, detector and all.
RACY = ./check ./internal/progress ./internal/tree ./internal/workspace/scratch
# The diff's tests that compare files side by side, or decode ahead.
RACY_DIFFS = ^Test(Folders|TroubleIsNeverAVerdict|DigestsOfOtherFilesAreMarked|LargeMemberGoesThroughAFile|ImageLayersArePaired)$$

test-race:
	@scripts/install-packages scripts/build-packages.txt scripts/test-packages.txt
	$(TEST) -race $(UNOPTIMISED) -short -run ^Test $(RACY)
	$(TEST) -race $(UNOPTIMISED) -short -run '$(RACY_DIFFS)' ./diffing

test-old-kernel:
	@scripts/install-packages scripts/build-packages.txt scripts/qemu-packages.txt
	scripts/test-kernel amd64 bullseye
	scripts/test-kernel amd64 bookworm

test-arm64:
	@scripts/install-packages scripts/build-packages.txt scripts/qemu-packages.txt
	scripts/test-kernel arm64 bookworm

# The packages that have files for arm64.
CROSS = env CGO_CFLAGS=-O0 scripts/for-arch arm64 $(GO)

vet-arm64:
	@scripts/install-packages scripts/build-packages.txt
	$(CROSS) build -trimpath $(UNOPTIMISED) ./sandbox/... ./variations ./internal/blame/decode
	$(CROSS) vet -trimpath $(UNOPTIMISED) ./sandbox/internal/... ./variations ./internal/testhost

# A cache shared between checkouts replays findings with the other checkout's paths.
lint:
	@scripts/install-packages scripts/build-packages.txt
	$(GO) vet ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache "$$(scripts/find-linter)" run ./...

bench: bin/sandrepro
	@scripts/install-packages scripts/bench-packages.txt
	$(OUTSIDE_MAKE) $(GO) run ./bench

install: bin/sandrepro
	scripts/install-files bin/sandrepro "$(DESTDIR)$(PREFIX)"

uninstall:
	scripts/install-files --remove "$(DESTDIR)$(PREFIX)"

dist:
	@scripts/install-packages scripts/build-packages.txt
	scripts/dist

clean:
	rm -rf bin dist
