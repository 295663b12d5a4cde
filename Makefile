# Needs only Go, make and git. `make lint` installs its linter under bin/.

LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)

# The race detector needs a C compiler. Without one the tests still run.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# -buildvcs=auto stamps the commit for `starcheck version`, whatever GOFLAGS says.
BUILD_FLAGS := -trimpath -buildvcs=auto
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: build test fuzz lint bench install dist reference

build:
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/starcheck ./cmd/starcheck

test: build
	$(if $(RACE),,@echo "no C compiler: testing without the race detector")
	go test $(RACE) ./...
	go test -C bench ./...
	bin/starcheck
	set -e; for example in examples/*/; do bin/starcheck $$example || [ $$? = 125 ]; done

# Every fuzz target in turn, or those of some packages: make fuzz FUZZTIME=5m PACKAGES=./dox
FUZZTIME := 20s
PACKAGES := ./...
fuzz:
	set -e; for dir in $$(go list $(PACKAGES) | sed "s|^$$(go list -m)|.|"); do \
		for target in $$(cat $$dir/*.go | sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p'); do \
			echo "$$dir $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$dir; \
		done; \
	done

lint: $(LINT)
	go mod tidy -diff
	go -C bench mod tidy -diff
	$(LINT) run --allow-parallel-runners ./...
	go vet ./...
	GOOS=darwin go vet ./...
	cd bench && ../$(LINT) run --allow-parallel-runners ./... && go vet ./... && GOOS=darwin go vet ./...

# Every row, or some: make bench ROWS="dox repeat"
bench:
	go run -C bench . $(ROWS)

$(LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	mv bin/golangci-lint $@

install:
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/starcheck

# Every platform, or some: make dist PLATFORMS=linux-arm64
dist:
	rm -f dist/starcheck-* dist/SHA256SUMS
	set -e; for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build $(BUILD_FLAGS) -ldflags='-s -w' -o dist/starcheck-$$platform ./cmd/starcheck; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) starcheck-* > SHA256SUMS

reference: build
	bin/starcheck doc --markdown > bin/reference.md
	mv bin/reference.md docs/reference.md
