include ../../sdk/c/rules.mk
