# The self-test's scene, and the logs that every later release must still open.

EMBED += selftest/scene.json=server/selftest/scene.json selftest/hash=server/selftest/hash

PHYSICS_REVISION := $(shell sed -n 's/.*define ORR_PHYSICS_REVISION //p' sim/orrery.h)

.PHONY: fixtures

fixtures: $(PROGRAM) ## Record the fixture logs of the present physics revision, when it is released
	ORRERY=$(abspath $(PROGRAM)) $(PYTHON) -m tests.fixtures.record_logs physics$(PHYSICS_REVISION)
