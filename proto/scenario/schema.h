#pragma once

#include "proto/json/writer.h"

// A JSON Schema (draft 7) of scenarios, made from the tables that the reader uses.
void scenario_schema_write(json_writer *out);
