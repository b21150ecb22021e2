# The cases that every client must pass: see tests/clients/README.md.

TEST_TARGETS += test-clients

.PHONY: test-clients

$(BUILD)/clients/driver: $(call objects,tests/clients/driver.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS))

test-clients: $(PROGRAM) $(BUILD)/clients/driver clients/typescript/dist/index.js revisions-if-possible ## Play the cases that all clients share (CASE=WORDS for some)
	@$(RUN_TESTS) $(call pick,test,py,$(wildcard tests/clients/test_*.py))
