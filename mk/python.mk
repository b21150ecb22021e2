# The Python library's wheel.

# The system's own interpreter, since that is where its packages put the tools that build a wheel.
export WHEEL_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) $(PYTHON))
TEST_TARGETS += test-wheel

.PHONY: wheel test-wheel

# From a copy, since setuptools leaves files beside its source.
wheel: ## Build the Python library's wheel
	@mk/setup.sh python wheel
	@rm -rf $(BUILD)/python && mkdir -p $(BUILD) && cp -R clients/python $(BUILD)/python && cp LICENSE $(BUILD)/python
	$(Q)$(WHEEL_PYTHON) -m build --no-isolation --wheel --outdir $(BUILD) $(BUILD)/python >$(BUILD)/python/log 2>&1 || \
	    { cat $(BUILD)/python/log; false; }
	@ls $(BUILD)/orrery_client-$(VERSION)-*.whl

test-wheel: wheel $(PROGRAM) ## Install that wheel outside the checkout, and play with it
	@WHEEL=$$(ls $(abspath $(BUILD))/orrery_client-$(VERSION)-*.whl) $(RUN_TESTS) tests/install/wheel.py
