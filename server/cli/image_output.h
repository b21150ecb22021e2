#pragma once

#include "sim/orrery.h"

// Each is false after a message. The first lets a long run fail before it starts.
bool check_image_path(const char *path, bool overwrite);
bool write_image(const char *path, orr_world *world);
