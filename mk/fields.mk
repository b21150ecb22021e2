# The copies of proto/wire/fields.c that can't be made at run time: the clients' types and the manual's table.

FIELD_COPIES := clients/typescript/src/messages.ts clients/python/orrery_client/messages.py docs/protocol.md
TEST_TARGETS += test-fields

.PHONY: fields test-fields

$(BUILD)/write_fields: $(call objects,mk/write_fields.c) $(APP_ARCHIVE) $(SIM_SEALED)
	$(call link,$(LIBRARY_LIBS) $(LDLIBS))

fields: $(BUILD)/write_fields ## Rewrite the clients' types and the manual from the table of visible fields
	$(Q)for file in $(FIELD_COPIES); do $< $$file < $$file > $<.out && cp $<.out $$file || exit; done

test-fields: $(BUILD)/write_fields
	$(Q)for file in $(FIELD_COPIES); do $< $$file < $$file | diff $$file - || { echo "Run: make fields"; exit 1; }; done
