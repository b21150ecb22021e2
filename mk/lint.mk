# Formatters, linters and type checkers. F picks files or directories: make lint F="sim/math proto/log"

LINT_ROOTS = $(or $(F),$(filter-out build $(BUILD),$(wildcard * .ci)))
linted = $(filter $2,$(call find,$(LINT_ROOTS),$1))
LINT_C = $(call linted,*.c,%)
LINT_FORMATTED = $(LINT_C) $(call linted,*.h,%) $(call linted,*.cpp,%)
LINT_PYTHON = $(call linted,*.py,%)
LINT_TYPED = $(filter-out tests/%,$(LINT_PYTHON))
LINT_SHELL = $(call linted,*.sh,%) $(call linted,run,.ci/run)
TIDY_FLAGS = $(APP_FLAGS) $(CHECK_CFLAGS) -Wno-gnu-zero-variadic-macro-arguments -Iclients/c -Isim

.PHONY: lint lint-layers lint-format lint-tidy lint-python lint-shell format

lint: ## Check layout, lint and types of all code (F=PATHS for some)
	@$(if $(F),:,mk/setup.sh build python web test lint)
	@$(MAKE) $(PARALLEL) -k -O lint-layers lint-format lint-tidy lint-python lint-shell $(if $(F),,$(LINT_TARGETS))

lint-layers:
	@$(PYTHON) tests/layers.py

lint-format:
	$(if $(strip $(LINT_FORMATTED)),$(Q)clang-format --dry-run -Werror $(LINT_FORMATTED))
	@echo "clang-format: $(words $(LINT_FORMATTED)) files clean"

lint-tidy: $$(addprefix tidy/,$$(LINT_C))
	@echo "clang-tidy: $(words $^) files clean"

# Its chatter about warnings in system headers is shown only with a failure.
tidy/%: FORCE
	$(Q)report=$$(clang-tidy --quiet $(TIDY_OPTIONS) $* -- $(TIDY_FLAGS) $(call file_flags,$*) 2>&1) || { echo "$$report"; false; }

lint-python:
	$(if $(LINT_PYTHON),$(Q)flake8 $(LINT_PYTHON))
	@echo "flake8: $(words $(LINT_PYTHON)) files clean"
	$(if $(LINT_TYPED),$(Q)mypy --cache-dir $(BUILD)/mypy $(LINT_TYPED))

lint-shell:
	$(if $(strip $(LINT_SHELL)),$(Q)shellcheck $(LINT_SHELL))
	@echo "shellcheck: $(words $(LINT_SHELL)) files clean"

format: ## Lay out C and C++ with clang-format (F=PATHS for some)
	$(Q)clang-format -i $(LINT_FORMATTED)
