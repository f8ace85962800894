#include "feedtop/profile/trending_columns.h"

#include "feedtop/base/prose.h"

enum { MOST_COLUMNS = 4, ITEMS_PER_DEVICE = 64 };

static bool is_tracked(const struct trending_columns *columns, uint32_t index) {
    ARRAY_EACH (column, columns)
        if (column->column == index)
            return true;
    return false;
}

static bool is_message(const struct column *column) {
    return column->look >= LOOK_ID &&
           slice_among(slice_of(column->name),
                       "line message msg text content body title tweet comment");
}

static void find_columns(struct trending_columns *columns, const struct feed_settings *feed,
                         const struct schema *schema) {
    size_t most = feed->trending.given ? feed->trending.count : MOST_COLUMNS;
    for (uint32_t index = 0; index < schema->columns.count && columns->count < most; index++) {
        const struct column *column = &schema->columns.items[index];
        bool is_wanted = feed->trending.given
                             ? words_find(feed->trending, column->name) != NULL
                             : column->role == ROLE_VALUE &&
                                   (column->look == LOOK_CATEGORY || is_message(column));
        if (is_wanted && column_is_text(column) && !is_tracked(columns, index))
            *ARRAY_PUSH(columns) = (struct trending_column){
                .column = index,
                .feed.keeps_history = true,
                .counts_words = column->look == LOOK_PROSE || is_message(column)};
    }
}

static void add_item(struct trending_column *column, struct text item, struct standing standing,
                     bool has_key, timestamp half_life) {
    trending_add(&column->feed, item, standing.feed_clock, half_life);
    if (!has_key || standing.device >= TRENDING_DEVICES)
        return;
    if (standing.device >= column->devices.count)
        ARRAY_RESIZE(&column->devices, (size_t)standing.device + 1);
    column->devices.items[standing.device].most_items = ITEMS_PER_DEVICE;
    trending_add(&column->devices.items[standing.device], item, standing.feed_clock, half_life);
}

void trending_columns_add(struct trending_columns *columns, const struct feed_settings *feed,
                          const struct schema *schema, const struct batch *batch,
                          timestamp half_life) {
    struct buffer word = {0};
    find_columns(columns, feed, schema);
    ARRAY_EACH (column, columns) {
        const struct text *texts = batch->columns.items[column->column].texts;
        for (size_t row = 0; row < batch->rows; row++) {
            if (texts[row].slice.data && !column->counts_words)
                add_item(column, texts[row], batch->standings[row], schema->key.count > 0,
                         half_life);
            for (struct slice rest = texts[row].slice;
                 column->counts_words && prose_take_word(&rest, &word);)
                add_item(column, text_of(buffer_slice(&word)), batch->standings[row],
                         schema->key.count > 0, half_life);
        }
    }
    buffer_free(&word);
}

void trending_columns_forget(struct trending_columns *columns, uint32_t device) {
    ARRAY_EACH (column, columns)
        if (device < column->devices.count)
            trending_free(&column->devices.items[device]);
}

void trending_columns_transfer(struct trending_columns *columns, struct codec *codec) {
    CODEC_COUNT(codec, columns);
    ARRAY_EACH (column, columns) {
        CODEC_VALUE(codec, column->column);
        CODEC_VALUE(codec, column->counts_words);
        trending_transfer(&column->feed, codec);
        CODEC_COUNT(codec, &column->devices);
        ARRAY_EACH (device, &column->devices)
            trending_transfer(device, codec);
    }
}

void trending_columns_free(struct trending_columns *columns) {
    ARRAY_EACH (column, columns) {
        ARRAY_EACH (device, &column->devices)
            trending_free(device);
        ARRAY_FREE(&column->devices);
        trending_free(&column->feed);
    }
    ARRAY_FREE(columns);
}
