# Builds rules.wasm from the rules.ts beside a game's Makefile. It needs Node.js, and fetches the compiler.

SDK := $(dir $(lastword $(MAKEFILE_LIST)))
include $(SDK)flags.mk $(SDK)../game.mk

rules.wasm: $(wildcard *.ts $(SDK)*.ts) $(SDK)node_modules/.package-lock.json
	$(SDK)node_modules/.bin/asc rules.ts $(ASC_FLAGS) --outFile $@

$(SDK)node_modules/.package-lock.json: $(SDK)package-lock.json
	@command -v npm >/dev/null || { echo "Rules in AssemblyScript need Node.js 18 or later, with npm."; exit 1; }
	cd $(SDK) && npm ci --ignore-scripts --no-audit --no-fund
