/* One JSON object as named cells. json-c is the authority, and a lane takes the plain objects. */
#pragma once

#include "named.h"

/* Takes an object with no array and no \u escape in it. May put some cells before it gives up. */
bool json_lane_split(struct named_record *record, struct slice *text);
/* `text` starts with the object. One that is broken takes its first line. */
enum record_status json_library_split(struct named_record *record, struct slice *text);
void json_library_free(struct json_tokener *tokener);
