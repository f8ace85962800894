/* The classroom's state, between its keys and its pages. */
#pragma once

#include "feedtop/learn/learn.h"
#include "lesson.h"
#include "own_feed.h"

enum { SPEED_COUNT = 7, MENU_TOP = 2 };

struct classroom {
    struct classroom_plan plan;
    struct own_feed own;
    struct run run; /* it has no lesson in the menu */
    size_t chosen;  /* among the lessons */
    size_t parameter, speed;
    bool is_playing, shows_config, shows_help, is_dismissed;
    timestamp played_at; /* 0 until it has begun to play */
    struct prompt prompt;
    struct error notice; /* in place of the story, until the next key */
};

struct classroom_key {
    uint32_t keys[4];
    void (*act)(struct classroom *classroom, int way);
    int way;
    const char *name, *help; /* NULL for one that the key before it explains */
};

extern const struct classroom_key classroom_keys[];
extern const size_t classroom_key_count;

void classroom_open(struct classroom *classroom, size_t lesson);
/* Steps a second. */
int classroom_speed(const struct classroom *classroom);
