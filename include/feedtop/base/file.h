/* Descriptors: whole reads and writes, temporary files, and waking a thread that polls. */
#pragma once

#include "feedtop/base/error.h"

bool file_write_all(int descriptor, struct slice bytes);
/* Appends up to `size` bytes from `offset`, fewer only at the file's end. */
bool file_read_at(int descriptor, uint64_t offset, size_t size, struct buffer *into);

/* Whether both paths lead to one regular file, or FIFO. */
bool file_is_same(const char *a, const char *b);
/* Makes the folders above a file. */
void file_make_folders(const char *path);
/* Makes the file, and its folders, or replaces it. */
bool file_save(const char *path, struct slice text, struct error *error);

/* Where temporary files go. */
const char *scratch_folder(void);

/* A private file with no name, made at the first append. Zeroed is empty. */
struct scratch_file {
    int descriptor;
    bool is_open;
    uint64_t size;
};

bool scratch_append(struct scratch_file *file, struct slice bytes, struct error *error);
bool scratch_read(const struct scratch_file *file, uint64_t offset, size_t size,
                  struct buffer *into, struct error *error);
void scratch_close(struct scratch_file *file);

/* Neither end passes to a child process by itself. */
bool pipe_open(int ends[2], struct error *error);
/* A glob may match thousands of files, and each is held open. */
void descriptors_raise_limit(void);

/* Ringing makes `descriptor` readable until it is answered. A signal handler may ring. */
struct doorbell {
    int descriptor, button;
};

bool doorbell_open(struct doorbell *bell, struct error *error);
void doorbell_ring(const struct doorbell *bell);
void doorbell_answer(const struct doorbell *bell);
void doorbell_close(struct doorbell *bell);
