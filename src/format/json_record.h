/* One JSON object as named cells. json-c is the authority, and a lane takes the plain objects. */
#pragma once

#include "named.h"

/* Whether it is true, false or null. Null becomes empty. */
static inline bool json_take_word(struct slice *text) {
    bool is_null = slice_is(*text, "null"),
         is_word = is_null || slice_is(*text, "true") || slice_is(*text, "false");
    text->size = is_null ? 0 : text->size;
    return is_word;
}

/* Takes an object whose arrays are plain. May put some cells before it gives up. */
bool json_lane_split(struct named_record *record, struct slice *text);
/* Takes the first lines, while they differ only in their values. Returns how many. */
size_t json_mould_split(struct splitter *splitter, struct slice text, struct row_block block);
/* `text` starts with the object. One that is broken takes its first line. */
enum record_status json_library_split(struct named_record *record, struct slice *text);
void json_library_free(struct json_tokener *tokener);
