# Installation and packages: see docs/installing.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

.PHONY: install uninstall dist deb install-test

INSTALL_ROOT = $(DESTDIR)$(PREFIX)
INSTALL_LIB = $(DESTDIR)$(LIBDIR)
MAN_PAGE = $(INSTALL_ROOT)/share/man/man1/orrery.1
INSTALL_REVISIONS = $(INSTALL_ROOT)/libexec/orrery
COMPLETION = $(INSTALL_ROOT)/share/bash-completion/completions/orrery

# The example games build from there with the SDK beside them.
INSTALLED_DOCS = $(filter-out %.pyc %.o %.wasm sdk/generate/% sdk/new/% sdk/__init__.py, \
    $(call find,docs examples deploy sdk,*.*) $(wildcard examples/*/Makefile))

# Copies the files $1 under the directory $2, keeping their relative paths.
install_tree = for file in $1; do install -D -m 644 "$$file" "$2/$$file" || exit; done

install: $(PROGRAM) libraries revisions-if-possible adapters-if-possible ## Install the program, earlier revisions, libraries, manual and scenarios (PREFIX, DESTDIR)
	$(call say,COPY,$(INSTALL_ROOT))
	$(Q)install -D -m 755 $(PROGRAM) "$(INSTALL_ROOT)/bin/orrery"
	$(Q)for program in $(REVISION_PROGRAMS); do \
	    [ ! -f $$program ] || install -D -m 755 -t "$(INSTALL_REVISIONS)" $$program || exit; done
	$(Q)install -D -m 644 -t "$(INSTALL_ROOT)/include" $(PUBLIC_HEADERS) $(CORE_HEADERS)
	$(Q)install -D -m 644 -t "$(INSTALL_LIB)" $(filter %.a,$(LIBRARY_FILES))
	$(Q)set -e; for file in $(notdir $(SHARED_FILES)); do \
	    [ -f $(BUILD)/$$file ] || continue; \
	    install -m 644 -t "$(INSTALL_LIB)" $(BUILD)/$$file; \
	    ln -sf $$file "$(INSTALL_LIB)/$${file%.*.*}"; \
	done
	$(Q)set -e; for name in $(LIBRARY_NAMES); do \
	    ln -sf lib$$name.so.$(SO_VERSION) "$(INSTALL_LIB)/lib$$name.so"; \
	    sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' packaging/$$name.pc.in | \
	        install -D -m 644 /dev/stdin "$(INSTALL_LIB)/pkgconfig/$$name.pc"; \
	done
	$(Q)page=$$(packaging/manual.sh $(PROGRAM) $(VERSION) "$(PREFIX)") && \
	    printf '%s\n' "$$page" | install -D -m 644 /dev/stdin "$(MAN_PAGE)"
	$(Q)install -D -m 644 packaging/orrery.bash "$(COMPLETION)"
	$(Q)$(call install_tree,$(call find,scenarios,*.*),$(INSTALL_ROOT)/share/orrery)
	$(Q)$(call install_tree,README.md LICENSE $(INSTALLED_DOCS),$(INSTALL_ROOT)/share/doc/orrery)

uninstall: ## Remove what `make install` put there
	rm -rf "$(INSTALL_ROOT)/bin/orrery" "$(INSTALL_REVISIONS)" "$(MAN_PAGE)" "$(COMPLETION)" \
	    "$(INSTALL_ROOT)/share/orrery" "$(INSTALL_ROOT)/share/doc/orrery" \
	    $(foreach header,$(notdir $(PUBLIC_HEADERS) $(CORE_HEADERS)),"$(INSTALL_ROOT)/include/$(header)") \
	    $(foreach name,$(LIBRARY_NAMES),$(foreach file,pkgconfig/$(name).pc \
	        $(addprefix lib$(name).,a so),"$(INSTALL_LIB)/$(file)")) \
	    $(foreach file,$(notdir $(SHARED_FILES)),"$(INSTALL_LIB)/$(file)" "$(INSTALL_LIB)/$(basename $(basename $(file)))")

RELEASE_ARCHIVES = $(RELEASES:%=$(BUILD)/releases/orrery-%.tar.gz)

dist: $$(RELEASE_ARCHIVES) ## Make a source archive of the last commit, with the source of each release
	git archive --prefix=orrery-$(VERSION)/releases/ $(RELEASE_ARCHIVES:%=--add-file=%) \
	    --prefix=orrery-$(VERSION)/ -o $(BUILD)/orrery-$(VERSION).tar.gz HEAD

deb: ## Make a Debian package, with the browser client and a systemd unit
	@mk/setup.sh build web deb
	@$(MAKE) $(PARALLEL) all libraries revisions $(RUN_NEEDS)
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@packaging/debian/build.sh $(BUILD)/deb $(VERSION) $(BUILD)

install-test: ## Try the package, the source archive and a clone, outside the checkout
	@mk/setup.sh python test install-test
	@$(MAKE) deb dist
	@BUILD=$(abspath $(BUILD)) VERSION=$(VERSION) $(RUN_TESTS) $(wildcard tests/install/test_*.py)
