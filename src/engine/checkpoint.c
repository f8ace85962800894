#include "checkpoint.h"

#include "feedtop/pipeline/cabinet.h"
#include "feedtop/pipeline/definition.h"
#include "feedtop/store/feeds.h"
#include "junction.h"
#include "places.h"

bool feed_can_be_saved(const struct feed *feed) {
    return feed->pipeline && feed->is_committed &&
           (feed->junction ||
            (feed->phase >= PHASE_LIVE && !feed->sorter && !feed->paced && !feed_is_replay(feed)));
}

static void transfer_reader(void *reader, struct codec *codec) {
    reader_transfer(reader, codec);
}

static void transfer_progress(void *part, struct codec *codec) {
    struct feed *feed = part;
    CODEC_VALUE(codec, feed->intake.rows);
    CODEC_VALUE(codec, feed->intake.last_plain_time);
    repeated_hour_transfer(&feed->intake.repeated_hour, codec);
    overlap_transfer(&feed->overlap, codec);
    rejects_transfer(&feed->rejects, codec);
    CODEC_VALUE(codec, feed->family.rows);
}

static void transfer_health(void *health, struct codec *codec) {
    health_transfer(health, codec);
}

static void transfer_table(void *part, struct codec *codec) {
    struct shelved_table *shelved = part;
    table_transfer(shelved->table, shelved->schema, codec);
}

static void file_the_rest(struct feed *feed, struct shelf *shelf, struct cabinet *cabinet) {
    if (!feed->junction)
        cabinet_transfer(cabinet, cabinet->feed, "progress", definition_of_reading(feed->settings),
                         transfer_progress, feed);
    if (feed->sentry.health &&
        (cabinet->mode == CODEC_SAVE || feed->family.members.items[0].filed.has_rows))
        cabinet_transfer(cabinet, cabinet->feed, "health",
                         hash_combine(definition_of_reading(feed->settings),
                                      definition_of_rule(health_settings(feed->sentry.health))),
                         transfer_health, feed->sentry.health);
    ARRAY_EACH (shelved, &shelf->tables) {
        const struct feed_settings *settings = &shelved->table->settings->feed;
        if (shelved->root == feed &&
            (cabinet->mode == CODEC_SAVE || family_member(&feed->family, settings)->filed.has_rows))
            cabinet_transfer(cabinet, settings->name, "table",
                             definition_of_rows(feed->plan->settings, settings), transfer_table,
                             shelved);
    }
}

static void transfer_junction(void *feed, struct codec *codec) {
    junction_transfer(((struct feed *)feed)->junction, codec);
}

static bool file_origin(struct feed *feed, struct reader *reader, struct cabinet *cabinet) {
    return feed->junction
               ? cabinet_transfer(cabinet, cabinet->feed, "join",
                                  definition_of_rows(feed->plan->settings, feed->settings),
                                  transfer_junction, feed)
               : cabinet_transfer(cabinet, cabinet->feed, "reader",
                                  definition_of_reading(feed->settings), transfer_reader, reader);
}

uint64_t feed_save(struct feed *feed, struct store *store, struct shelf *shelf, bool is_replayed) {
    struct cabinet cabinet = {store, feed->settings->name, CODEC_SAVE};
    family_gather_output(&feed->family); /* or a kill would lose it */
    store_clear_state(store, cabinet.feed);
    if (!feed->junction)
        places_save(&feed->intake, store, feed->settings);
    file_origin(feed, feed->reader, &cabinet);
    ARRAY_EACH (member, &feed->family.members) {
        pipeline_save_history(member->pipeline, is_replayed);
        pipeline_file(member->pipeline, &cabinet);
    }
    file_the_rest(feed, shelf, &cabinet);
    return cabinet.bytes_saved;
}

static struct reader *new_reader(const struct feed_settings *settings) {
    struct reader *reader = NEW(struct reader);
    reader->settings = settings;
    return reader;
}

static void name_dialects(struct reader *reader, const struct inputs *inputs) {
    for (size_t i = 0; i < reader->dialects.count; i++)
        reader->dialects.items[i].name = inputs->all.items[i].source->name;
}

struct reader *feed_copy_reader(const struct feed *old, const struct feed_settings *settings) {
    if (!feed_can_be_saved(old) ||
        definition_of_reading(settings) != definition_of_reading(old->settings))
        return NULL;
    struct codec saving = {.mode = CODEC_SAVE};
    struct reader *reader = new_reader(settings);
    reader_transfer(old->reader, &saving);
    reader_transfer(reader,
                    &(struct codec){.mode = CODEC_LOAD, .unread = buffer_slice(&saving.saved)});
    name_dialects(reader, &old->inputs);
    buffer_free(&saving.saved);
    return reader;
}

/* Several files that grew side by side are put in time order, as their rows would have come. */
static bool has_backlogs(const struct inputs *inputs) {
    size_t files = 0;
    ARRAY_EACH (input, &inputs->all) {
        if (input->source->modified == TIME_NONE && !input->source->kind->spawn)
            return false;
        files += !input->source->kind->spawn;
    }
    return files > 1;
}

/* The feed has its reader, and its inputs stand at their live parts. */
static bool go_on(struct feed *feed, struct shelf *shelf, struct cabinet *cabinet,
                  struct error *error) {
    feed->has_inferred = feed->has_gathered = feed->is_settled = true;
    feed->family.is_on_trial = false;
    feed->family.cabinet = cabinet;
    intake_end(&feed->intake);
    intake_begin(&feed->intake, &feed->inputs, feed->pool, feed->reader);
    feed_renew_pipeline(feed);
    if (cabinet)
        file_the_rest(feed, shelf, cabinet);
    feed->family.cabinet = NULL;
    feed->inputs.resting = feed->inputs.all.count;
    excerpt_go_on(&feed->excerpt, feed->reader->zone);
    feed_go_live(feed);
    return feed_commit(feed, error) && family_check(&feed->family, false, false, error);
}

static timestamp stored_clock(struct store *store, const char *name) {
    struct arena arena = {0};
    struct feed_standings feeds = {0};
    timestamp clock = TIME_NONE;
    store_read_feeds(store, &feeds, &arena);
    ARRAY_EACH (feed, &feeds)
        clock = strcmp(feed->name, name) == 0 ? feed->clock : clock;
    ARRAY_FREE(&feeds);
    arena_free(&arena);
    return clock;
}

/* With no reader to load, the feed infers from what was read before, and passes over it. */
static bool resume_inputs(struct feed *feed, const struct stored_places *places,
                          struct shelf *shelf, struct cabinet *cabinet, struct error *error) {
    struct inputs *inputs = &feed->inputs;
    struct reader *reader = new_reader(feed->settings);
    uint32_t *found = NEW_ARRAY(uint32_t, inputs->all.count);
    bool is_fine = true, has_reader = file_origin(feed, reader, cabinet);
    places_find(inputs, places, found);
    for (size_t i = 0; has_reader && is_fine && i < inputs->all.count; i++)
        is_fine =
            places_skip_rest(inputs, i, found[i] == NO_ID ? NULL : &places->items[found[i]], error);
    if (has_reader) {
        reader_reorder_inputs(feed->reader = reader, found, inputs->all.count);
        name_dialects(reader, inputs);
        is_fine = is_fine && go_on(feed, shelf, cabinet, error);
    } else {
        reader_free(reader);
        feed->excerpt.bounds = (struct bounds){.tails = true};
    }
    if (has_reader && has_backlogs(inputs))
        feed_sort_backlog(feed);
    free(found);
    return is_fine;
}

static bool resume_join(struct feed *feed, struct shelf *shelf, struct cabinet *cabinet,
                        struct error *error) {
    bool has_inputs = feed->junction->inputs[SIDE_LEFT].pipeline;
    TABLE_EACH (input, feed->junction->inputs) {
        const struct member *member = family_member(
            &input->root->family, feed_joined(feed->plan->settings, feed->settings, input->side));
        has_inputs &= member->filed.has_rows || !member->pipeline;
        feed->family.resumed_at = MAX(feed->family.resumed_at, input->root->family.resumed_at);
    }
    if (!has_inputs || !file_origin(feed, NULL, cabinet))
        return true;
    feed->family.cabinet = cabinet;
    bool has_begun = junction_begin(feed, error);
    file_the_rest(feed, shelf, cabinet);
    feed->family.cabinet = NULL;
    return has_begun;
}

bool feed_resume(struct feed *feed, struct store *store, struct shelf *shelf, struct error *error) {
    struct cabinet cabinet = {store, feed->settings->name, CODEC_LOAD};
    struct stored_places places = {0};
    struct arena arena = {0};
    bool is_fine = true;
    store_read_places(store, cabinet.feed, definition_of_sources(feed->settings), &places, &arena);
    feed->family.resumed_at = places.count > 0 ? stored_clock(store, cabinet.feed) : TIME_NONE;
    if (feed->junction)
        is_fine = resume_join(feed, shelf, &cabinet, error);
    else if (feed->goes_on)
        is_fine = go_on(feed, shelf, feed->has_copied_reader ? &cabinet : NULL, error);
    else if (feed->pipeline)
        feed_restart(feed); /* now with the store */
    else if (places.count > 0 && !feed->is_successor)
        is_fine = resume_inputs(feed, &places, shelf, &cabinet, error);
    ARRAY_FREE(&places);
    arena_free(&arena);
    return is_fine;
}
