/* The words of free text that are worth counting. */
#pragma once

#include "feedtop/base/buffer.h"

/*
 * Takes the next one from `text` into `word`, in lower case and with any # or @ before it. Bare
 * numbers and the commonest English words are passed over. Returns false when there is none.
 */
bool prose_take_word(struct slice *text, struct buffer *word);
