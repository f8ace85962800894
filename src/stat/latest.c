#include "feedtop/stat/latest.h"

#include "feedtop/stat/slide.h"

struct latest_value {
    double value;
    timestamp expiry;
    bool is_set;
};

static double *node_at(const struct latest *latest, const struct reducer *reducer, size_t node) {
    return latest->tree.items + node * (reducer->size / sizeof(double));
}

static void merge_children(struct latest *latest, const struct reducer *reducer, size_t node) {
    memcpy(node_at(latest, reducer, node), node_at(latest, reducer, 2 * node), reducer->size);
    reducer->merge(node_at(latest, reducer, node), node_at(latest, reducer, 2 * node + 1));
}

static void double_the_leaves(struct latest *latest, const struct reducer *reducer) {
    size_t old = latest->leaves;
    latest->leaves = MAX(2 * old, 2);
    ARRAY_RESIZE(&latest->tree, 2 * latest->leaves * (reducer->size / sizeof(double)));
    memcpy(node_at(latest, reducer, latest->leaves), node_at(latest, reducer, old),
           old * reducer->size);
    for (size_t node = latest->leaves - 1; node > 0; node--)
        merge_children(latest, reducer, node);
}

static void replace(struct latest *latest, const struct reducer *reducer, void *state, uint32_t id,
                    double value, double seconds) {
    struct latest_value *held = &latest->values.items[id];
    if (reducer->merge) {
        if (id >= latest->leaves)
            double_the_leaves(latest, reducer);
        reducer_lift(reducer, node_at(latest, reducer, latest->leaves + id), value, seconds);
        for (size_t node = (latest->leaves + id) / 2; node > 0; node /= 2)
            merge_children(latest, reducer, node);
        memcpy(state, node_at(latest, reducer, 1), reducer->size);
    } else {
        if (held->is_set)
            reducer->remove(state, held->value);
        if (!isnan(value))
            reducer->add(state, value, seconds);
    }
    held->value = value;
    held->is_set = !isnan(value);
}

void latest_set(struct latest *latest, const struct reducer *reducer, void *state, struct text name,
                double value, double seconds, timestamp expiry) {
    uint32_t id = names_add(&latest->names, name);
    if (id == latest->values.count)
        ARRAY_RESIZE(&latest->values, (size_t)id + 1);
    replace(latest, reducer, state, id, value, seconds);
    latest->values.items[id].expiry = expiry;
    deadlines_set_if_sooner(&latest->expiries, id, expiry);
}

void latest_expire(struct latest *latest, const struct reducer *reducer, void *state,
                   timestamp now) {
    uint32_t id;
    timestamp queued;
    while (deadlines_take(&latest->expiries, now, &id, &queued)) {
        if (latest->values.items[id].expiry > now) {
            deadlines_set(&latest->expiries, id, latest->values.items[id].expiry);
        } else {
            replace(latest, reducer, state, id, NAN, 0);
            names_remove(&latest->names, id);
        }
    }
}

void latest_transfer(struct latest *latest, struct codec *codec) {
    names_transfer(&latest->names, codec);
    deadlines_transfer(&latest->expiries, codec);
    CODEC_ARRAY(codec, &latest->values);
    CODEC_ARRAY(codec, &latest->tree);
    CODEC_VALUE(codec, latest->leaves);
}

void latest_free(struct latest *latest) {
    names_free(&latest->names);
    deadlines_free(&latest->expiries);
    ARRAY_FREE(&latest->values);
    ARRAY_FREE(&latest->tree);
}
