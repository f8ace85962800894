/* Hashes of the settings that each piece of state follows from. State is kept while they hold. */
#pragma once

#include "feedtop/data/settings.h"

uint64_t definition_of_sources(const struct feed_settings *feed);
uint64_t definition_of_reading(const struct feed_settings *feed);
/* Of all that makes a feed's rows, back to its sources. */
uint64_t definition_of_rows(const struct settings *settings, const struct feed_settings *feed);
uint64_t definition_of_windows(const struct settings *settings, const struct feed_settings *feed);
/* Its message, severity and sinks are no part of it. */
uint64_t definition_of_rule(const struct alert_settings *rule);
