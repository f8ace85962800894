/* Writing a config over a file that someone may have put work into. */
#pragma once

#include "cli.h"

/* Whether the file has just this text. */
bool config_file_has(const char *path, struct slice text);
/* Copies it to the first of PATH.~1~, PATH.~2~... that is free, and returns that, or NULL. */
const char *config_file_back_up(const char *path, struct arena *arena, struct error *error);
/* `former` is its text, if the settings came from it. A secret that is new makes it private. */
bool config_file_write(const char *path, struct slice text, const struct settings *settings,
                       struct slice former, struct error *error);
