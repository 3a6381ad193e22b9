# Only `race` needs a C compiler.
export CGO_ENABLED := 0

# ARGS goes to the target's main command: make lab ARGS='--tags smoke'
ARGS    ?=
SEEDS   ?= 1..24
STUDIES ?= $(wildcard scripts/studies/*.lua examples/studies/*.lua)
QEMU    ?= qemu-aarch64-static
VERSION ?= $(shell sed -n 's/^var version = "\(.*\)"/\1/p' cmd/treadlab/app.go)

LINT_VERSION := v2.15.0
LINT         := bin/golangci-lint-$(LINT_VERSION)
TREADLAB     := bin/treadlab$(shell go env GOEXE)

# Emulation is slow, so `cross` runs only the scripts that have goldens.
WITH_GOLDENS := $(patsubst golden/%/,scripts/lua/%.lua,$(sort $(dir $(wildcard golden/*/*))))

# These are modules of their own, so that ours needs none of their libraries.
OTHER_MODULES := examples harness/testdata/programs harness/testdata/screens

.PHONY: help build lab examples native test stress go-releases race lint bench cross cross-v3 cross-arm64 mutants sweep studies study-pictures real test-netns dist goldens clean

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s%s\n", $$1, $$2 }' Makefile

build: ## build bin/treadlab
	go build -o $(TREADLAB) ./cmd/treadlab

lab: build ## run every playtest, with no display; the report is reports/latest/index.html
	$(TREADLAB) run $(ARGS)

examples: build ## run the playtests of the example Go programs (needs Xvfb and Mesa)
	cd examples && ../$(TREADLAB) run *.lua --exclude-tags native --report ../reports/examples $(ARGS)
	cd examples && GALLIUM_DRIVER=softpipe ../$(TREADLAB) run paddles.lua --report ../reports/softpipe

native: build ## run the examples in other engines (needs chocolate-doom, freedoom, love, godot3, chromium, nodejs, postgresql and nats-server too)
	scripts/native $(TREADLAB) $(ARGS)

# Many tests wait for other processes, so more of them run at once than there are cores.
test: ## run the Go tests, with the stress tests cut down or left out
	go test ./... -short -p 4 -parallel 4 $(ARGS)

stress: ## run the Go tests at their full size
	go test ./... $(ARGS)

go-releases: ## run the quick tests of Go programs under the other releases of Go that the patch claims
	go test ./harness/internal/programs/gosim -short -count 1 -v -timeout 20m -run '^TestOtherReleasesOfGo$$' -releases

race: ## run the Go tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -race ./... $(ARGS)

lint: $(LINT) ## run gofmt, go vet and golangci-lint, with and without the window
	@unformatted=$$(gofmt -l cmd examples game harness internal netsim scripts) && test -z "$$unformatted" || { echo "run gofmt -w on:" $$unformatted; exit 1; }
	go vet ./...
	go vet -tags nowindow ./...
	$(LINT) run --allow-parallel-runners ./...
	$(LINT) run --allow-parallel-runners --build-tags nowindow ./...
	for module in $(OTHER_MODULES); do (cd $$module && go vet ./... && "$(CURDIR)/$(LINT)" run --allow-parallel-runners ./...) || exit 1; done

$(LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	cp bin/golangci-lint$(shell go env GOEXE) $@

bench: build ## measure the figures in docs/performance.md (ARGS='-rounds 3 -real=false tanks-3 tcp-bulk')
	go run ./scripts/bench $(ARGS)

cross: cross-v3 cross-arm64 ## check the goldens with GOAMD64=v3, and on arm64 (needs x86-64 Linux and qemu-user-static)

cross-v3:
	GOARCH=amd64 GOAMD64=v3 go build -tags nowindow -o bin/treadlab-v3 ./cmd/treadlab
	bin/treadlab-v3 run $(WITH_GOLDENS) --report reports/cross-v3 $(ARGS)

cross-arm64:
	@command -v $(QEMU) >/dev/null || { echo "$(QEMU) is missing: install qemu-user-static, or set QEMU"; exit 2; }
	GOOS=linux GOARCH=arm64 go build -tags nowindow -o bin/treadlab-arm64 ./cmd/treadlab
	TREADLAB_WORKER_EXEC=$(QEMU) $(QEMU) bin/treadlab-arm64 run $(WITH_GOLDENS) --report reports/cross-arm64 --timeout 20m $(ARGS)

mutants: ## plant known bugs in the game, and check that the lab finds each
	go run ./scripts/mutants $(ARGS)

sweep: build ## run the chaos playtests under many seeds (SEEDS=1..24)
	$(TREADLAB) run scripts/lua/chaos.lua --seeds $(SEEDS) --report reports/sweep $(ARGS)

# A study's line "-- flags: ..." gives its seeds and parameters.
studies: build ## run the studies, whose bounds gate balance and feel (STUDIES=scripts/studies/seats.lua)
	@failed=0; for study in $(STUDIES); do \
		flags=$$(sed -n 's/^-- flags: //p' $$study); \
		report=reports/studies/$$(basename $$study .lua); \
		(set -x; $(TREADLAB) run $$study $${flags:---seeds 1..200} --report $$report $(ARGS)) || failed=1; \
	done; exit $$failed

study-pictures: studies ## copy the studies' pictures over those in docs/studies/
	for picture in docs/studies/*/*.png; do \
		cp reports/studies/$$(basename $$(dirname $$picture))/artifacts/0000-experiment/$$(basename $$picture) $$picture || exit 1; \
	done

real: ## hold runs on real processes and sockets against virtual ones
	go test $(addprefix ./harness/internal/,tanks/remote programs/realtime programs/browser programs/gobuild) -p 1 -count 1 -v -run '^TestReal(FirstPlaytest|Screens|TCP|Older)' -real

test-netns: build ## play real matches through two NAT routers (needs Linux, root, iproute2 and nftables)
	scripts/netns/run $(TREADLAB)

dist: ## write release archives and their checksums into dist/ (VERSION=1.2.3)
	go run ./scripts/dist -version '$(VERSION)'

goldens: build ## accept today's frames and hashes, and remake the generated docs and stubs
	go test ./cmd/treadlab -run '^TestGeneratedFilesMatchTheAPI$$' -update
	go test ./game/internal/sim -run Docs -update
	go test ./game/internal/render -run Gallery -update
	$(TREADLAB) run --update --prune

clean: ## remove what was built, and the reports
	rm -rf bin dist $(filter-out reports/README.md,$(wildcard reports/*))
