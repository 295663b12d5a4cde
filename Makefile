# Needs only Go, make and git. `make lint` installs its linter under bin/.

LINT_VERSION := v2.15.0
LINT := bin/golangci-lint-$(LINT_VERSION)

# The race detector needs a C compiler. Without one the tests still run.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

.PHONY: build test lint bench install

build:
	CGO_ENABLED=0 go build -trimpath -o bin/starcheck ./cmd/starcheck

test: build
	$(if $(RACE),,@echo "no C compiler: testing without the race detector")
	go test $(RACE) ./...
	go test -C bench ./...
	bin/starcheck tests/

lint: $(LINT)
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
	CGO_ENABLED=0 go install -trimpath ./cmd/starcheck
