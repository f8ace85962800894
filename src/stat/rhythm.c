#include "feedtop/stat/rhythm.h"

enum { LEAST_ROWS = 16, MOST_ROWS = 1 << 24, MOST_BEAT = 1000 };

void rhythm_begin(struct rhythm *rhythm, timestamp time) {
    *rhythm = (struct rhythm){.last_row = time,
                              .last_review = time,
                              .step_due = time + STEP_SPAN,
                              .review_due = LEAST_ROWS,
                              .step_length = (float)STEP_SPAN};
}

bool rhythm_take_review(struct rhythm *rhythm) {
    timestamp now = rhythm->last_row;
    bool is_step = now >= rhythm->step_due;
    if (is_step) {
        /* One outage says little about the length of a step. */
        float length = MIN((float)(now - rhythm->last_review), 4 * rhythm->step_length);
        rhythm->step_length += (length - rhythm->step_length) / 16;
    }
    /* Time left over from a long step lets a row that jitter brings early still end the next. */
    rhythm->step_due =
        is_step ? MAX(rhythm->step_due + STEP_SPAN, now + STEP_SPAN / 2) : now + STEP_SPAN;
    rhythm->last_review = now;
    rhythm->review_due = rhythm->rows + CLAMP(rhythm->rows / 8, LEAST_ROWS, MOST_ROWS);
    rhythm->beat = CLAMP(rhythm->beat, -MOST_BEAT, MOST_BEAT);
    return is_step;
}
