#include "memory.h"

#include "feedtop/base/random.h"
#include "feedtop/base/wide.h"
#include "feedtop/stat/reducer.h"

struct memory *memory_for(const struct term *term) {
    const struct function *function = term->function;
    bool lets_go = term->span.kind != SPAN_ALL && term->span.kind != SPAN_THIS;
    struct memory *memory = NEW(struct memory);
    *memory = (struct memory){.kind = function->memory, .span = term->span};
    memory->reducer =
        function->lasting_reducer && !lets_go ? function->lasting_reducer : function->reducer;
    memory->stride = function->memory->device_size + (memory->reducer ? memory->reducer->size : 0) +
                     function->extra_size;
    memory->shared = memory_zeroed(1, function->memory->shared_size);
    return memory;
}

static void resize(struct memory *memory, size_t devices) {
    memory->states =
        array_resize(memory->states, memory->stride, &memory->devices, &memory->capacity, devices);
}

void memory_meet_devices(struct memory *memory, const struct evaluation *evaluation) {
    if (evaluation->batch->devices > memory->devices)
        resize(memory, evaluation->batch->devices);
}

void memory_forget(struct memory *memory, uint32_t device) {
    if (device >= memory->devices)
        return;
    if (memory->kind->release)
        memory->kind->release(memory, memory_state(memory, device), device);
    memset(memory_state(memory, device), 0, memory->stride);
}

void memory_transfer(struct memory *memory, struct codec *codec) {
    resize(memory, codec_count(codec, memory->devices));
    for (uint32_t device = 0; device < memory->devices; device++) {
        if (memory->kind->transfer)
            memory->kind->transfer(memory, memory_state(memory, device), codec);
        else
            codec_bytes(codec, memory_state(memory, device), memory->stride);
    }
    if (memory->kind->transfer_shared)
        memory->kind->transfer_shared(memory->shared, codec);
}

void memory_release(struct memory *memory) {
    if (!memory)
        return;
    for (uint32_t device = 0; device < memory->devices; device++)
        memory_forget(memory, device);
    if (memory->kind->release_shared)
        memory->kind->release_shared(memory->shared);
    free(memory->states);
    free(memory->shared);
    free(memory);
}

uint64_t hash_at(const struct term *argument, size_t row) {
    if (!type_is_textual(argument->type))
        return random_bits(&(struct random){bits_of_double(argument->values.numbers[row] + 0.0)});
    return hashed_text_at(argument, row).hash;
}
