/* Appends to a file: CSV, JSON Lines, or a template's lines. It is opened each time, so it can be
 * rotated. */
#include "feedtop/base/utf8.h"
#include "sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct appended_file {
    struct buffer heading;   /* the last one in the file */
    uint64_t identity, size; /* as this sink left it */
};

static bool is_csv(const struct sink_settings *settings) {
    struct slice path = slice_of(settings->target.text);
    return path.size > 4 && slice_among(slice_from(path, path.size - 4), ".csv");
}

/* The fields are a heading, which may be empty, and the text. */
static void file_pack(struct packer *packer) {
    const struct sink_settings *settings = packer->settings;
    struct buffer *heading = packer->event ? &packer->field : &packer->columns;
    packer->field.size = 0;
    if (is_csv(settings) && !settings->line.text && heading->size == 0) {
        if (packer->event)
            print_heading(&(struct output){.style = &output_csv, .emitted = EMIT_ALERTS}, heading);
        else
            print_csv_names(heading, packer->scope.schema);
    }
    parcel_add_field(&packer->parcel, buffer_slice(heading));
    if (settings->line.text)
        pack_template(packer, settings->line.text,
                      is_csv(settings) ? print_csv_text : utf8_add_visible);
    else
        pack_printed(packer, is_csv(settings) ? &output_csv : &output_json);
}

/* Rows start with a time or a comma, and alerts with "alert", so neither looks like a heading. */
static void find_last_heading(const char *path, struct buffer *heading) {
    FILE *file = fopen(path, "re");
    char *line = NULL;
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        if (!slice_starts_with(slice_of(line), "time,") &&
            !slice_starts_with(slice_of(line), "type,"))
            continue;
        heading->size = 0;
        buffer_add_string(heading, line);
    }
    free(line);
    if (file)
        fclose(file);
}

static void compose(struct sink *sink, int descriptor, const struct stat *status,
                    struct parcel_list parcels, struct buffer *text) {
    struct appended_file *file = sink->state;
    bool is_unknown = S_ISREG(status->st_mode) &&
                      (file->identity != status->st_ino || file->size != (uint64_t)status->st_size);
    if (is_unknown)
        file->heading.size = 0;
    if (is_unknown && status->st_size > 0) {
        char last = '\n';
        if (pread(descriptor, &last, 1, status->st_size - 1) == 1 && last != '\n')
            buffer_add_char(text, '\n');
        if (parcel_field(parcels.items[0], 0).size > 0)
            find_last_heading(sink->settings.target.text, &file->heading);
    }
    ARRAY_EACH (parcel, &parcels) {
        struct slice contents = (*parcel)->contents, heading = parcel_take_field(&contents),
                     line = parcel_take_field(&contents);
        if (!slice_equal(heading, buffer_slice(&file->heading))) {
            file->heading.size = 0;
            buffer_add(&file->heading, heading);
            buffer_add(text, heading);
        }
        buffer_add(text, line);
        buffer_add_string(text, slice_ends_with(line, "\n") ? "" : "\n");
    }
}

static enum net_outcome file_send(struct sink *sink, struct parcel_list parcels,
                                  struct error *error) {
    struct appended_file *file = sink->state;
    const char *path = sink->settings.target.text;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists)
        file_make_folders(path);
    int descriptor = open(path,
                          (exists && !S_ISREG(status.st_mode) ? O_WRONLY : O_RDWR) | O_APPEND |
                              O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                          0666);
    bool is_open = descriptor >= 0 && fstat(descriptor, &status) == 0;
    struct buffer text = {0};
    if (is_open && parcels.count > 0)
        compose(sink, descriptor, &status, parcels, &text);
    bool is_written = is_open && file_write_all(descriptor, buffer_slice(&text));
    error_set(error, "%s: %s", path, strerror(errno));
    file->identity = is_written ? status.st_ino : 0;
    file->size = is_written ? (uint64_t)status.st_size + text.size : 0;
    /* Half of a write is taken back, since all of it will be tried again. */
    bool is_clean = is_written || !is_open || !S_ISREG(status.st_mode) ||
                    ftruncate(descriptor, status.st_size) == 0;
    if (descriptor >= 0)
        close(descriptor);
    buffer_free(&text);
    return is_written ? NET_DONE : is_clean ? NET_FAILED : NET_REFUSED;
}

static void file_close(struct sink *sink) {
    buffer_free(&((struct appended_file *)sink->state)->heading);
}

const struct sink_kind sink_file = {
    .name = "file",
    .keys = "line",
    .is_local = true,
    .most_at_once = 4096,
    .state_size = sizeof(struct appended_file),
    .pack = file_pack,
    .send = file_send,
    .close = file_close,
};
