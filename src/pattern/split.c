/* Gives rows their devices ahead of a sequence, for the functions in its conditions that remember.
 */
#include "feedtop/base/heap.h"
#include "step.h"

struct split {
    struct names keys;
    ARRAY(timestamp) heard;
};

static struct batch *split_apply(struct step *step, struct batch *batch) {
    struct split *split = step->state;
    struct text only_key = text_of(slice_of(""));
    for (size_t row = 0; row < batch->rows; row++) {
        uint32_t device = batch->standings[row].device = names_add(
            &split->keys, step->input.schema->key.count > 0 ? batch->keys[row] : only_key);
        if (device >= split->heard.count)
            ARRAY_RESIZE(&split->heard, (size_t)device + 1);
        split->heard.items[device] = batch->times[row];
    }
    batch->devices = split->keys.by_id.count;
    return batch;
}

static void split_shed(struct step *step, double share, struct column_list *retired) {
    struct split *split = step->state;
    struct heap idlest = {0};
    for (uint32_t device = 0; device < split->heard.count; device++)
        if (names_get(&split->keys, device).data)
            heap_push(&idlest, split->heard.items[device], device);
    for (size_t count = (size_t)ceil(share * (double)idlest.entries.count); count > 0; count--)
        names_remove(&split->keys, *ARRAY_PUSH(retired) = (uint32_t)heap_pop(&idlest).value);
    ARRAY_FREE(&idlest.entries);
}

static void split_transfer(struct step *step, struct codec *codec) {
    struct split *split = step->state;
    names_transfer(&split->keys, codec);
    CODEC_ARRAY(codec, &split->heard);
}

static void split_free(struct step *step) {
    struct split *split = step->state;
    names_free(&split->keys);
    ARRAY_FREE(&split->heard);
}

const struct step_kind step_split = {
    .only_drops_rows = true,
    .state_size = sizeof(struct split),
    .apply = split_apply,
    .shed = split_shed,
    .transfer = split_transfer,
    .free = split_free,
};
