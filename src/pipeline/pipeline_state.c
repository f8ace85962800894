/* A pipeline's state: whole, to weigh it or to copy it, and in pieces for the store. */
#include "feedtop/pipeline/cabinet.h"
#include "feedtop/pipeline/definition.h"
#include "feedtop/pipeline/pipeline_parts.h"
#include "recorder.h"

static void transfer_rows(void *part, struct codec *codec) {
    struct pipeline *pipeline = part;
    CODEC_VALUE(codec, pipeline->state);
    steps_transfer(pipeline->steps, codec);
    names_transfer(&pipeline->devices, codec);
    names_transfer(&pipeline->unfiltered.devices, codec);
    clocks_transfer(pipeline->clocks, codec);
    traits_transfer(&pipeline->traits, codec);
    pace_transfer(&pipeline->pace, codec);
    if (pipeline->unfiltered.clocks)
        clocks_transfer(pipeline->unfiltered.clocks, codec);
    if (pipeline->reorder)
        reorder_transfer(pipeline->reorder, codec);
}

static void transfer_windows(void *part, struct codec *codec) {
    struct pipeline *pipeline = part;
    window_rows_transfer(&pipeline->window_rows, codec);
    if (pipeline->windows)
        profile_transfer(pipeline->windows, codec);
}

void pipeline_transfer(struct pipeline *pipeline, struct codec *codec) {
    transfer_rows(pipeline, codec);
    transfer_windows(pipeline, codec);
    book_transfer(&pipeline->book, codec);
    for (size_t i = 0; pipeline->alerts && i < alerts_checker_count(pipeline->alerts); i++)
        checker_transfer(alerts_checker(pipeline->alerts, i), codec);
    if (pipeline->panes)
        profile_transfer(pipeline->panes, codec);
    CODEC_ARRAY(codec, &pipeline->outposts);
    trending_columns_transfer(&pipeline->trending, codec);
}

struct pipeline *pipeline_freeze(struct pipeline *pipeline) {
    struct codec saving = {.mode = CODEC_SAVE};
    pipeline_transfer(pipeline, &saving);
    struct pipeline *copy = pipeline_new(pipeline->plan);
    pipeline_transfer(copy,
                      &(struct codec){.mode = CODEC_LOAD, .unread = buffer_slice(&saving.saved)});
    buffer_free(&saving.saved);
    return copy;
}

static void transfer_recorded_windows(void *part, struct codec *codec) {
    struct pipeline *pipeline = part;
    transfer_windows(pipeline, codec);
    if (pipeline->recorder)
        recorder_transfer(pipeline->recorder, pipeline->windows, codec);
}

static void transfer_checker(void *checker, struct codec *codec) {
    checker_transfer(checker, codec);
}

struct filed_pieces pipeline_file(struct pipeline *pipeline, struct cabinet *cabinet) {
    const struct pipeline_plan *plan = &pipeline->plan;
    const char *name = plan->feed->name;
    uint64_t rows = definition_of_rows(plan->settings, plan->feed);
    struct filed_pieces filed = {
        cabinet_transfer(cabinet, name, "rows", rows, transfer_rows, pipeline)};
    uint64_t uses = (uint64_t)plan->has_window_heirs + 2 * (uint64_t)(pipeline->recorder != NULL);
    filed.has_windows =
        filed.has_rows && cabinet_transfer(cabinet, name, "windows",
                                           definition_of_windows(plan->settings, plan->feed) + uses,
                                           transfer_recorded_windows, pipeline);
    for (size_t i = 0;
         filed.has_rows && pipeline->alerts && i < alerts_checker_count(pipeline->alerts); i++) {
        struct checker *checker = alerts_checker(pipeline->alerts, i);
        if (cabinet_transfer(cabinet, name, "rule",
                             hash_combine(rows, definition_of_rule(checker_settings(checker))),
                             transfer_checker, checker) &&
            cabinet->mode == CODEC_LOAD)
            names_add(&pipeline->resumed_rules, text_of(slice_of(checker_settings(checker)->name)));
    }
    if (cabinet->mode == CODEC_LOAD)
        pipeline->state.totals.worst = SEVERITY_NONE; /* --fail-on is about this run */
    if (filed.has_windows && cabinet->mode == CODEC_LOAD)
        pipeline_expect_late_rows(pipeline);
    return filed;
}
