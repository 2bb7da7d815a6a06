VERSION := 3.0
BUILDER ?= $(USER)

LDFLAGS := -s -w -X main.version=$(VERSION) -X main.builder=$(BUILDER)

out/pulley: main.go
	go build -trimpath -ldflags '$(LDFLAGS)' -o $@ .
