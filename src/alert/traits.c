#include "feedtop/alert/traits.h"

#include "feedtop/data/incident.h"

/* A state such as "idle" comes and goes. A site stays, and so does firmware after its update. */
enum { STEADY_ROWS = 12, MOST_VALUES = 4096, MOST_COLUMNS = 16, MOST_PREFIXES = 4 };
#define SEPARATORS "-_/.:, "
/* Nothing counts the devices under a prefix. All that is known is that some are not. */
#define SHARE_OF_A_PREFIX 0.33

static void let_go(struct category_column *column, struct device_category *own) {
    if (own->value > 0 && --column->holders.items[own->value - 1] == 0)
        names_remove(&column->values, own->value - 1);
    own->value = 0;
}

static void take_on(struct category_column *column, struct device_category *own, struct text text) {
    if (names_count(&column->values) == MOST_VALUES && names_find(&column->values, text) == NO_ID)
        return;
    own->value = names_add(&column->values, text) + 1;
    ARRAY_RESIZE(&column->holders, column->values.by_id.count);
    column->holders.items[own->value - 1]++;
}

static void take_column(struct category_column *column, const struct text *texts,
                        struct rows rows) {
    for (size_t row = rows.first; row < rows.end; row++) {
        uint32_t device = rows.batch->standings[row].device;
        if (!texts[row].slice.data)
            continue;
        if (device >= column->by_device.count)
            ARRAY_RESIZE(&column->by_device, (size_t)device + 1);
        struct device_category *own = &column->by_device.items[device];
        if (own->hash != texts[row].hash) {
            let_go(column, own);
            *own = (struct device_category){texts[row].hash, 0, own->rows ? 0 : STEADY_ROWS - 1};
        }
        if (own->rows < STEADY_ROWS && ++own->rows == STEADY_ROWS)
            take_on(column, own, texts[row]);
    }
}

void traits_take_rows(struct traits *traits, const struct schema *schema, struct rows rows) {
    ARRAY_RESIZE(&traits->columns, schema->columns.count);
    for (size_t i = 0, taken = 0; i < schema->columns.count && schema->key.count > 0; i++) {
        const struct column *column = &schema->columns.items[i];
        bool is_part_of_key = column->role == ROLE_KEY && schema->key.count > 1;
        if (column_is_text(column) && column->look < LOOK_ID &&
            (column->role != ROLE_KEY || is_part_of_key) && taken++ < MOST_COLUMNS)
            take_column(&traits->columns.items[i], rows.batch->columns.items[i].texts, rows);
    }
}

static void compare_new_names(struct traits *traits, const struct names *devices) {
    for (; traits->compared < devices->by_id.count; traits->compared++) {
        struct slice name = names_get(devices, (uint32_t)traits->compared);
        if (traits->compared == 0)
            buffer_add(&traits->common_start, name);
        size_t same = 0;
        while (same < MIN(name.size, traits->common_start.size) &&
               name.data[same] == traits->common_start.data[same])
            same++;
        traits->common_start.size = name.data ? same : traits->common_start.size;
    }
}

static void add_prefixes(struct traits *traits, struct slice name) {
    for (size_t size = name.size, added = 0;
         size > traits->common_start.size && added < MOST_PREFIXES; size--) {
        if (!is_one_of(name.data[size - 1], SEPARATORS))
            continue;
        trait_add(&traits->text, TRAIT_PREFIX, SHARE_OF_A_PREFIX, slice_of("named"),
                  slice_first(name, size));
        added++;
    }
}

static void add_categories(struct traits *traits, const struct schema *schema, uint32_t device,
                           size_t devices) {
    for (size_t i = 0; i < traits->columns.count; i++) {
        const struct category_column *column = &traits->columns.items[i];
        uint32_t value =
            device < column->by_device.count ? column->by_device.items[device].value : 0;
        if (value > 0)
            trait_add(
                &traits->text, TRAIT_CATEGORY, column->holders.items[value - 1] / (double)devices,
                slice_of(schema->columns.items[i].name), names_get(&column->values, value - 1));
    }
}

const char *traits_of(struct traits *traits, const struct schema *schema,
                      const struct names *devices, const struct alert_event *event) {
    traits->text.size = 0;
    for (size_t i = 0; i < MIN(event->column_count, (size_t)MOST_COLUMNS) && event->part > 0; i++)
        trait_add(&traits->text, TRAIT_COLUMN, 0, slice_of("column"),
                  slice_of(schema->columns.items[event->columns[i]].name));
    if (event->device < devices->by_id.count) {
        add_categories(traits, schema, event->device, names_count(devices));
        compare_new_names(traits, devices);
        if (schema->key.count <= 1 || traits->columns.count == 0)
            add_prefixes(traits, names_get(devices, event->device));
    }
    return buffer_string(&traits->text);
}

void traits_forget(struct traits *traits, uint32_t device) {
    ARRAY_EACH (column, &traits->columns) {
        if (device < column->by_device.count) {
            let_go(column, &column->by_device.items[device]);
            column->by_device.items[device] = (struct device_category){0};
        }
    }
}

void traits_transfer(struct traits *traits, struct codec *codec) {
    CODEC_COUNT(codec, &traits->columns);
    ARRAY_EACH (column, &traits->columns) {
        CODEC_ARRAY(codec, &column->by_device);
        names_transfer(&column->values, codec);
        CODEC_ARRAY(codec, &column->holders);
    }
}

void traits_free(struct traits *traits) {
    ARRAY_EACH (column, &traits->columns) {
        ARRAY_FREE(&column->by_device);
        names_free(&column->values);
        ARRAY_FREE(&column->holders);
    }
    ARRAY_FREE(&traits->columns);
    buffer_free(&traits->common_start);
    buffer_free(&traits->text);
}
