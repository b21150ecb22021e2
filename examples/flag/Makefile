include ../../sdk/assemblyscript/rules.mk
