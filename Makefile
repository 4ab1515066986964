# Each target first installs what it needs. JOBS limits the compilers that run at once.
PREFIX ?= /usr/local
VERSION := $(shell awk '/^project/ {print $$3}' CMakeLists.txt)
PACKAGE := millrace-$(VERSION)-linux-$(shell uname -m)
WITH_TOOLS := . scripts/env.sh &&
WITH_PEERS := PYTHONPATH=$(CURDIR)/tests:$(CURDIR)/bench/peers

SHELL := bash
.SILENT:
.NOTPARALLEL:
.PHONY: build demo test lint generate image install package bench bench-pods sanitize fuzz chaos clean help

build: ## Build build/bin/millrace and build/bin/millrace-controller
	scripts/setup.sh build
	scripts/build.sh release millrace millrace-controller
	ln -sfn release/bin build/bin

demo: build ## Run all three kinds of job against real local servers
	scripts/setup.sh services
	$(WITH_TOOLS) $(WITH_PEERS) python -u scripts/demo/demo.py

test: build ## Run the unit, integration and cluster tests
	scripts/setup.sh services checks
	scripts/build.sh release
	scripts/test.sh

lint: ## Check the format, and run the linters
	scripts/setup.sh build services checks
	scripts/lint.sh

generate: ## Rewrite the files that are made from api/*_fields.cc
	scripts/setup.sh build services checks
	PRESET=release scripts/generate.sh

image: build ## Build the image IMAGE (millrace:VERSION) on BASE, with Docker or buildah
	scripts/image.sh --tag "$(or $(IMAGE),millrace:$(VERSION))"

install: build ## Install the programs and their libraries under PREFIX (/usr/local)
	scripts/install.sh "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: build ## Make the programs' tarball and the Helm chart in build/
	scripts/setup.sh checks
	rm -rf build/$(PACKAGE)
	scripts/install.sh build/$(PACKAGE)
	tar -C build --owner=0 --group=0 -czf build/$(PACKAGE).tar.gz $(PACKAGE)
	rm -rf build/$(PACKAGE)
	echo "Made build/$(PACKAGE).tar.gz"
	$(WITH_TOOLS) helm package charts/millrace --destination build

bench: build ## Time each job beside its peers. ARGS go to bench/main.py
	scripts/setup.sh services checks
	scripts/build.sh release floors
	$(WITH_TOOLS) $(WITH_PEERS) python bench/main.py $(ARGS)

bench-pods: build ## Time each job in a pod and through the CLI, on a local cluster (needs root)
	scripts/setup.sh services checks cluster
	$(WITH_PEERS) scripts/cluster/run.sh python bench/main.py --only pods --part wide $(ARGS)

sanitize: ## Run the tests under the sanitizers
	scripts/setup.sh build services checks
	scripts/sanitize.sh $(ARGS)

fuzz: ## Fuzz the parsers
	scripts/setup.sh build checks
	scripts/fuzz.sh $(ARGS)

chaos: build ## Inject faults on a local cluster, then compare sources and sinks (needs root)
	scripts/setup.sh services checks cluster
	scripts/cluster/run.sh pytest tests/long/cluster/test_chaos.py -s $(ARGS)

clean: ## Delete build/
	rm -rf build

help: ## List the targets
	awk -F ':.*## ' '/^[a-z]+:.*## / {printf "%-10s %s\n", $$1, $$2}' Makefile
