/* Saves and loads all that a reader has inferred and learned. */
#include "kind.h"
#include "types.h"

static void transfer_text(const char **text, struct arena *arena, struct codec *codec) {
    char *own = (char *)*text;
    codec_string(codec, &own);
    if (!codec_is_loading(codec) || !own)
        return;
    *text = slice_copy(arena, slice_of(own)).data;
    free(own);
}

/* A kind's own state follows from the settings, unless it says otherwise. */
static void rebuild_state(struct dialect *dialect, const struct feed_settings *settings) {
    struct dialect scratch = {dialect->kind, ""};
    struct schema schema = {0};
    dialect->kind->describe(&scratch, &schema, slice_of(""), settings, &(struct error){0});
    dialect->state = scratch.state;
    scratch.state = NULL;
    dialect_free(&scratch);
    schema_free(&schema);
}

static void transfer_dialect(struct reader *reader, struct dialect *dialect, struct codec *codec) {
    const char *kind = dialect->kind ? dialect->kind->name : NULL;
    transfer_text(&kind, &reader->arena, codec);
    if (kind && !dialect->kind)
        codec->truncated |=
            !format_kind_named((struct word){.text = kind}, &dialect->kind, &(struct error){0});
    CODEC_VALUE(codec, dialect->delimiter);
    CODEC_VALUE(codec, dialect->decimal);
    CODEC_VALUE(codec, dialect->header_line);
    CODEC_VALUE(codec, dialect->preamble_lines);
    names_transfer(&dialect->preamble, codec);
    CODEC_VALUE(codec, dialect->has_comments);
    CODEC_ARRAY(codec, &dialect->column_of_field);
    CODEC_ARRAY(codec, &dialect->field_of_column);
    CODEC_ARRAY(codec, &dialect->first_fields);
    CODEC_VALUE(codec, dialect->envelopes);
    CODEC_ARRAY(codec, &dialect->labels);
    CODEC_VALUE(codec, dialect->marks_seen);
    CODEC_VALUE(codec, dialect->is_decimal_proven);
    if (codec_is_loading(codec) && dialect->kind && dialect->kind->free_state)
        rebuild_state(dialect, reader->settings);
    if (dialect->kind && dialect->kind->transfer_state)
        dialect->kind->transfer_state(dialect->state, codec);
}

void reader_transfer(struct reader *reader, struct codec *codec) {
    const char *zone = reader->zone ? zone_name(reader->zone) : NULL;
    schema_transfer(&reader->schema, codec);
    CODEC_COUNT(codec, &reader->dialects);
    ARRAY_EACH (dialect, &reader->dialects)
        transfer_dialect(reader, dialect, codec);
    CODEC_ARRAY(codec, &reader->tallies);
    CODEC_VALUE(codec, reader->source_column);
    transfer_text(&reader->time_format, &reader->arena, codec);
    transfer_text(&reader->rival_time_format, &reader->arena, codec);
    transfer_text(&zone, &reader->arena, codec);
    CODEC_VALUE(codec, reader->natural_window);
    CODEC_VALUE(codec, reader->sampled_rows);
    CODEC_VALUE(codec, reader->first_time);
    CODEC_ARRAY(codec, &reader->key_candidates);
    if (!codec_is_loading(codec))
        return;
    const struct feed_settings *settings = reader->settings;
    reader->schema.missing_marks = settings->missing;
    reader->zone = !zone ? NULL
                   : settings->zone && strcmp(zone, zone_name(settings->zone)) == 0
                       ? settings->zone
                       : zone_load(zone, &reader->arena);
    reader->window = settings->window.kind ? settings->window : reader->natural_window;
    reader->now = wall_clock();
}

void reader_reorder_inputs(struct reader *reader, const uint32_t *formers, size_t count) {
    __typeof__(reader->dialects) old = reader->dialects;
    memset(&reader->dialects, 0, sizeof reader->dialects);
    ARRAY_RESIZE(&reader->dialects, count);
    for (size_t i = 0; i < count; i++) {
        if (formers[i] >= old.count)
            continue;
        reader->dialects.items[i] = old.items[formers[i]];
        old.items[formers[i]] = (struct dialect){0};
    }
    ARRAY_EACH (unused, &old)
        dialect_free(unused);
    ARRAY_FREE(&old);
}
