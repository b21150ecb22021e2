# The C# package, for NuGet and for Unity: see docs/csharp.md. DOTNET=dotnet uses your own SDK, 8 or later.

# This one carries .NET Standard 2.1's reference assemblies, so nothing comes from NuGet's registry.
DOTNET_VERSION := 8.0.408
FETCHED_DOTNET := $(CACHE)/dotnet-$(DOTNET_VERSION)/lib/dotnet/dotnet
DOTNET ?= $(FETCHED_DOTNET)
DOTNET_NEEDS := $(filter $(FETCHED_DOTNET),$(DOTNET))

CSHARP := $(BUILD)/csharp
CSHARP_SOURCES := $(call find,clients/csharp/Runtime,*.cs) $(wildcard clients/csharp/*.* clients/csharp/.editorconfig)
NUPKG := $(CSHARP)/feed/Orrery.Client.$(VERSION).nupkg
UNITY_PACKAGE := $(CSHARP)/com.orrery.client-$(VERSION).tgz
CSHARP_LINUX := $(CSHARP)/runtimes/linux-x64/native
CSHARP_NATIVE := $(CSHARP_LINUX)/liborrery-core.so $(CSHARP_LINUX)/liborrery-tls.so \
    $(CSHARP)/runtimes/win-x64/native/orrery-core.dll

# No telemetry, no process that outlives the command, and nothing written outside the build directory.
DOTNET_ENVIRONMENT = DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true \
    DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_EnableDiagnostics=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    DOTNET_CLI_HOME=$(abspath $(CSHARP))/home NUGET_PACKAGES=$(abspath $(CSHARP))/packages \
    MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false DOTNET_TieredPGO=0
# Runs the verb and arguments $1, with its files in the folder $2. Another SDK may need the user's own sources too.
dotnet = mkdir -p $(CSHARP)/feed && $(DOTNET_ENVIRONMENT) $(DOTNET) $1 -v quiet --artifacts-path $(CSHARP)/$2 -p:Version=$(VERSION) \
    -p:$(if $(DOTNET_NEEDS),RestoreSources,RestoreAdditionalProjectSources)=$(abspath $(CSHARP))/feed

LINT_TARGETS += lint-csharp

.PHONY: csharp csharp-test csharp-test-mono lint-csharp

$(FETCHED_DOTNET):
	@mk/setup.sh --check dotnet
	micromamba create -q -y -p $(CACHE)/dotnet-$(DOTNET_VERSION) -c conda-forge dotnet-sdk=$(DOTNET_VERSION)

$(CSHARP_LINUX)/%: $(BUILD)/%
	@mkdir -p $(@D)
	$(Q)$(OBJCOPY) --strip-unneeded $< $@

$(CSHARP)/runtimes/win-x64/native/orrery-core.dll: core-windows
	@install -C -D $(CORE_DLL) $@

# NuGet never unpacks the same version twice.
$(NUPKG): $(CSHARP_SOURCES) $(CSHARP_NATIVE) | $(DOTNET_NEEDS)
	$(call say,PACK,$@)
	@rm -rf $@ $(CSHARP)/packages/orrery.client
	$(Q)$(call dotnet,pack clients/csharp/Orrery.Client.csproj -o $(@D) -p:Runtimes=$(abspath $(CSHARP))/runtimes,library)

$(UNITY_PACKAGE): $(call find,clients/csharp/unity clients/csharp/Runtime,*.*) $(CSHARP_NATIVE)
	$(call say,PACK,$@)
	$(Q)$(PYTHON) clients/csharp/unity/pack.py $(VERSION) $(CSHARP)/runtimes $@

csharp: ## Pack the C# client for NuGet and for Unity
	@mk/setup.sh build python mingw
	@$(MAKE) $(PARALLEL) $(NUPKG) $(UNITY_PACKAGE)
	@ls $(NUPKG) $(UNITY_PACKAGE)

$(CSHARP)/%/Checks.dll: $(wildcard clients/csharp/tests/*.cs*) $(call find,clients/csharp/unity,*.cs) $(NUPKG)
	$(call say,CS,$@)
	$(Q)$(call dotnet,build clients/csharp/tests -c Release -o $(@D) $(if $(filter mono,$*),-p:ForMono=1),$*-objects)
	@touch $@

csharp-test: CHECKS = dotnet
csharp-test-mono: CHECKS = mono
csharp-test: ## Play with the packed C# client against real servers (T="Play Trials" for some)
csharp-test-mono: ## The same on Mono, which Unity's editor runs
csharp-test csharp-test-mono:
	@mk/setup.sh build python web mingw $(filter mono,$(CHECKS))
	@$(MAKE) $(PARALLEL) $(PROGRAM) revisions $(TEST_MODULES) $(UNITY_PACKAGE) $(CSHARP)/$(CHECKS)/Checks.dll
	@$(DOTNET_ENVIRONMENT) DOTNET=$(DOTNET) CHECKS=$(CHECKS) ORRERY=$(abspath $(PROGRAM)) $(PYTHON) -m unittest \
	    $(or $(addprefix tests.csharp.test_csharp.,$(T)),tests.csharp.test_csharp)

# The build runs the analyzers and the rules of style, so the formatter has only layout left to check.
lint-csharp: | $(DOTNET_NEEDS) ## Check the types, analyzers and layout of the C#
	$(Q)$(call dotnet,build clients/csharp/tests -p:FromSource=1,lint)
	$(Q)$(DOTNET_ENVIRONMENT) $(DOTNET) format whitespace clients/csharp --folder --verify-no-changes
	@echo "C#: clean"
