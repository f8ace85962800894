/* The words of free text that are worth counting, and those of a name. */
#pragma once

#include "feedtop/base/buffer.h"

/*
 * Takes the next one from `text` into `word`, in lower case and with any # or @ before it. Bare
 * numbers and the commonest English words are passed over. Returns false when there is none.
 */
bool prose_take_word(struct slice *text, struct buffer *word);

/* Words end at punctuation, at digits, and where a capital follows a small letter. */
struct slice name_take_word(struct slice *name);
/* Whether one of the words in a name such as "lastSeen_UTC" is among `words`. */
bool name_has_word(struct slice name, const char *words);
