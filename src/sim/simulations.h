#pragma once

#include "feedtop/sim/sim.h"

extern const struct simulation simulation_fleet;

/* The build makes these from the files in config/demos. */
extern const char demo_config_fleet[];
