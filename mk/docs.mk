# The manual's examples and links: see tests/docs/README.md.

DOCS_INSTALLED = $(abspath $(BUILD))/docs-installed
TEST_TARGETS += docs-test

.PHONY: docs-test

docs-test: $(PROGRAM) clients/typescript/dist/index.js ## Run the manual's examples and check its links (T=PAGE for some)
	@$(MAKE) install PREFIX=$(DOCS_INSTALLED) LIBDIR=$(DOCS_INSTALLED)/lib DESTDIR=
	@INSTALLED=$(DOCS_INSTALLED) PAGES='$(T)' $(RUN_TESTS) tests/docs/test_manual.py $(if $(T),,tests/docs/test_checks.py)
