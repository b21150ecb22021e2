#pragma once

#include "sim/orrery.h"

// Makes a world a predictor's. Its rules then run only the hooks that concern that player or its car.
void predict_only(orr_world *world, orr_id own);
