/* The records that could not be read: counted, shown, and saved if that is asked for. */
#pragma once

#include "feedtop/output/output.h"

struct kept_reject {
    char *place, *cause, *text;
};

/* Zeroed is empty. The spools are held along with the feed's output. */
struct rejects {
    uint64_t count;
    uint64_t inherited; /* of those, the ones of earlier runs */
    ARRAY(struct kept_reject) latest;
    struct spool warnings, saved;
};

/* With `is_line_relative`, the line counts from where reading began. */
void rejects_add(struct rejects *rejects, const char *source, bool is_line_relative,
                 const struct reject *reject, bool warns, bool saves);
/* Adds a last warning if some rejects had none of their own. */
void rejects_conclude(struct rejects *rejects, const char *feed);

void rejects_transfer(struct rejects *rejects, struct codec *codec);
void rejects_free(struct rejects *rejects);
