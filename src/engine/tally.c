#include "tally.h"

static void transfer_column(struct schema *schema, uint32_t index, struct codec *codec) {
    struct column column =
        codec_is_loading(codec) ? (struct column){0} : schema->columns.items[index];
    char *name = (char *)column.name;
    uint8_t traits[] = {(uint8_t)column.type, (uint8_t)column.role, (uint8_t)column.look,
                        column.is_optional, column.is_counter};
    codec_string(codec, &name);
    CODEC_VALUE(codec, traits);
    if (!codec_is_loading(codec))
        return;
    codec->truncated |= !name || schema_add(schema, slice_of(name)) != index ||
                        traits[0] > COLUMN_TEXT || traits[1] > ROLE_DROPPED ||
                        traits[2] > LOOK_PROSE;
    if (!codec->truncated)
        ARRAY_LAST(&schema->columns) = (struct column){ARRAY_LAST(&schema->columns).name,
                                                       traits[0],
                                                       traits[1],
                                                       traits[2],
                                                       traits[3],
                                                       traits[4]};
    free(name);
}

void tally_transfer(struct feed_tally *tally, struct codec *codec) {
    codec_string(codec, &tally->feed);
    codec_string(codec, &tally->zone);
    codec_string(codec, &tally->window);
    CODEC_VALUE(codec, tally->clock);
    CODEC_VALUE(codec, tally->rows);
    CODEC_VALUE(codec, tally->filtered);
    CODEC_VALUE(codec, tally->late);
    CODEC_VALUE(codec, tally->rejected);
    for (size_t i = 0, count = codec_count(codec, tally->schema.columns.count);
         i < count && !codec->truncated; i++)
        transfer_column(&tally->schema, (uint32_t)i, codec);
    CODEC_ARRAY(codec, &tally->schema.key);
    shape_transfer(&tally->shape, codec);
    CODEC_COUNT(codec, &tally->windows);
    ARRAY_EACH (each, &tally->windows) {
        codec_string(codec, &each->key);
        CODEC_VALUE(codec, each->window.period);
        summary_transfer(&each->window.summary, codec);
    }
    CODEC_COUNT(codec, &tally->alerts);
    ARRAY_EACH (alert, &tally->alerts) {
        codec_string(codec, &alert->rule);
        codec_string(codec, &alert->key);
        codec_string(codec, &alert->message);
        codec_string(codec, &alert->cells);
        CODEC_VALUE(codec, alert->facts);
    }
}

static bool is_time(timestamp time) {
    return time >= -TIME_FURTHEST && time <= TIME_FURTHEST;
}

static bool is_period(struct period period) {
    return is_time(period.start) && is_time(period.end) && period.start <= period.end;
}

bool tally_is_sound(const struct feed_tally *tally) {
    ARRAY_EACH (each, &tally->windows)
        if (!is_period(each->window.period) || !is_period(each->window.summary.times) ||
            !summary_is_sound(&each->window.summary))
            return false;
    ARRAY_EACH (alert, &tally->alerts)
        if (!is_time(alert->facts.time))
            return false;
    return tally->window && (tally->clock == TIME_NONE || is_time(tally->clock));
}

void tally_free(struct feed_tally *tally) {
    ARRAY_EACH (each, &tally->windows) {
        free(each->key);
        summary_free(&each->window.summary);
    }
    ARRAY_EACH (alert, &tally->alerts) {
        char *texts[] = {alert->rule, alert->key, alert->message, alert->cells};
        TABLE_EACH (text, texts)
            free(*text);
    }
    free(tally->feed);
    free(tally->zone);
    free(tally->window);
    schema_free(&tally->schema);
    shape_free(&tally->shape);
    ARRAY_FREE(&tally->windows);
    ARRAY_FREE(&tally->alerts);
    *tally = (struct feed_tally){0};
}
