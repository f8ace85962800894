/*
 * The members meet after every STRIDE_ROWS rows of the source. Then those whose rows are few catch
 * up with the clock, and what each has printed is put out in turn. So the output is in the same
 * order however the input was cut. Rows that come slowly are not kept waiting for that.
 */
#include "family.h"

#include "feedtop/data/lineage.h"
#include "feedtop/pipeline/cabinet.h"
#include "feedtop/pipeline/inspector.h"

enum { STRIDE_ROWS = 4096 };
#define LONGEST_STRIDE (200 * MILLISECOND)

static bool makes_a_table(const struct settings *settings, const struct feed_settings *feed) {
    ARRAY_EACH (table, &settings->tables)
        if (feed_descends_from(settings, &table->feed, feed))
            return true;
    return false;
}

static void admit_if_heir(struct family *family, size_t parent, const struct feed_settings *feed) {
    bool takes_windows;
    const struct feed_settings *settings = family->members.items[parent].settings;
    if (feed->from.text && slice_starts_with(slice_of(feed->from.text), settings->name) &&
        feed_parent(family->plan->settings, feed, &takes_windows) == settings)
        *ARRAY_PUSH(&family->members) = (struct member){feed, parent, takes_windows};
}

void family_open(struct family *family, const struct feed_settings *root) {
    const struct settings *settings = family->plan->settings;
    ARRAY_PUSH(&family->members)->settings = root;
    /* Rows reach a table before they reach the feeds that may look in it. */
    for (size_t parent = 0; parent < family->members.count; parent++) {
        ARRAY_EACH (table, &settings->tables)
            admit_if_heir(family, parent, &table->feed);
        for (int is_first = 1; is_first >= 0; is_first--)
            ARRAY_EACH (feed, &settings->feeds)
                if (makes_a_table(settings, feed) == is_first)
                    admit_if_heir(family, parent, feed);
    }
    ARRAY_EACH (member, &family->members) {
        member->printer = (struct printer){
            .output = family->plan->output, .feed = member->settings->name, .spool.is_held = true};
        family->has_pivot |= member->settings->pivot.count > 0;
        family->is_on_trial |= family->plan->checks_alerts && !member->settings->is_hidden &&
                               feed_is_inspected(settings, member->settings);
    }
    family->moves_in_strides = family->members.count > 1 || root->where.text || root->dedupe > 0;
}

struct member *family_member(const struct family *family, const struct feed_settings *settings) {
    ARRAY_EACH (member, &family->members)
        if (member->settings == settings)
            return member;
    return NULL;
}

bool family_keeps_order(const struct family *family, const struct member *member) {
    for (; member != family->members.items; member = &family->members.items[member->parent])
        if (member->takes_windows || member->settings->sequence.text)
            return false;
    return !family->has_pivot;
}

void family_add_outlet(struct family *family, struct member *member, struct outlet outlet) {
    *ARRAY_PUSH(&member->outlets) = outlet;
    family->is_on_trial |= outlet.needs_final_rows;
    family->moves_in_strides = true;
}

static bool has_window_heirs(const struct family *family, const struct member *parent) {
    ARRAY_EACH (member, &family->members)
        if (member->takes_windows && &family->members.items[member->parent] == parent)
            return true;
    return false;
}

static bool is_muted(const void *pipeline, const char *rule, struct slice key) {
    return book_is_muted(pipeline_subject(pipeline).book, rule, key);
}

/* State is of use only on top of the state that it was made from. */
static void load_member(struct family *family, struct member *member) {
    struct filed_pieces parent = member == family->members.items
                                     ? (struct filed_pieces){true, true}
                                     : family->members.items[member->parent].filed;
    bool may_load =
        family->cabinet && parent.has_rows && (parent.has_windows || !member->takes_windows);
    member->filed =
        may_load ? pipeline_file(member->pipeline, family->cabinet) : (struct filed_pieces){0};
    if (family->store && !member->filed.has_windows)
        pipeline_begin_after(member->pipeline, family->resumed_at);
}

static void renew_members(struct family *family, struct pipeline_plan root) {
    const struct engine_plan *engine = family->plan;
    family->rows = 0;
    family->audience = AUDIENCE_NOBODY;
    ARRAY_EACH (member, &family->members) {
        struct pipeline *parent =
            member == family->members.items ? NULL : family->members.items[member->parent].pipeline;
        struct pipeline_plan plan =
            parent ? pipeline_plan_heir(parent, member->settings, member->takes_windows) : root;
        bool is_wanted = !member->settings->is_hidden;
        plan.printer = engine->output && is_wanted ? &member->printer : NULL;
        plan.observer = engine->observer.begin && is_wanted ? &engine->observer : NULL;
        plan.has_only_a_share = family->publisher.begin;
        plan.observer = plan.has_only_a_share ? &family->publisher : plan.observer;
        plan.is_shown = engine->is_shown && is_wanted;
        plan.checks_alerts = engine->checks_alerts && is_wanted;
        plan.has_window_heirs = has_window_heirs(family, member);
        plan.references = family->references;
        plan.store = is_wanted ? family->store : NULL;
        struct pipeline *old = member->pipeline;
        member->pipeline = pipeline_new(plan);
        load_member(family, member);
        if (old) {
            pipeline_inherit(member->pipeline, old);
            pipeline_undo_history(old);
        }
        pipeline_free(old);
        courier_free(member->courier);
        printer_reset(&member->printer);
        struct scope scope = pipeline_scope(member->pipeline);
        member->printer.schema = scope.schema;
        member->courier = is_wanted ? courier_new(family->post, member->settings, scope,
                                                  (struct muting){is_muted, member->pipeline})
                                    : NULL;
        pipeline_connect(member->pipeline, parent,
                         engine->delivery.reach != DELIVER_NOTHING ? member->courier : NULL);
        if (plan.store)
            pipeline_adopt_alerts(member->pipeline);
        ARRAY_EACH (outlet, &member->outlets)
            if (!outlet->needs_final_rows || !family->is_on_trial)
                pipeline_add_outlet(member->pipeline, *outlet);
        if (plan.checks_alerts && !family->is_on_trial &&
            feed_is_inspected(engine->settings, member->settings))
            pipeline_inspect(member->pipeline, engine->delivery.reach != DELIVER_NOTHING,
                             engine->follows);
    }
}

void family_renew(struct family *family, struct pipeline_plan root) {
    renew_members(family, root);
    while (family->cabinet && family->cabinet->has_misfit) {
        family->cabinet->has_misfit = false;
        renew_members(family, root);
    }
}

static bool check_member(const struct family *family, const struct member *member, bool is_lenient,
                         struct error *error) {
    const struct settings *settings = family->plan->settings;
    if (!pipeline_check(member->pipeline, is_lenient, error))
        return false;
    struct scope scope = pipeline_scope(member->pipeline);
    scope.is_lenient = is_lenient;
    ARRAY_EACH (alert, &settings->alerts) {
        bool is_shared = alert->is_from_flag && settings->feeds.count > 1;
        if (alert_is_for_feed(alert, member->settings) && !is_shared &&
            !member->settings->is_table &&
            (!alerts_check_rule(alert, scope, error) || !inspection_check(alert, scope, error)))
            return false;
    }
    return (!member->courier || courier_check(member->courier, is_lenient, error)) &&
           ((scope.schema->is_open && is_lenient) ||
            query_check_settings(member->settings, scope.schema, error));
}

/* A pivot has its last columns only once every row has been through it. */
bool family_check(struct family *family, bool is_final, bool is_over, struct error *error) {
    ARRAY_EACH (member, &family->members)
        if (!check_member(family, member, !is_final || (family->has_pivot && !is_over), error))
            return false;
    return true;
}

bool family_check_faults(const struct family *family, struct error *error) {
    ARRAY_EACH (member, &family->members)
        if (member->pipeline && pipeline_totals(member->pipeline).fault)
            return error_set(error, "%s: %s", member->settings->name,
                             pipeline_totals(member->pipeline).fault);
    return true;
}

bool family_take_warning(struct family *family, struct buffer *warning) {
    ARRAY_EACH (member, &family->members) {
        const char *text = member->settings->sequence.text && !member->has_warned
                               ? pipeline_totals(member->pipeline).warning
                               : NULL;
        if (!text)
            continue;
        buffer_printf(warning, "%s: %s", member->settings->name, text);
        return member->has_warned = true;
    }
    return false;
}

void family_set_audience(struct family *family, enum audience audience, bool is_live) {
    family->has_widened_audience |= audience > family->audience;
    bool is_first = family->audience == AUDIENCE_NOBODY && audience != AUDIENCE_NOBODY;
    family->audience = audience;
    ARRAY_EACH (member, &family->members) {
        if (member->courier)
            courier_set_audience(member->courier, audience, is_live);
        if (member->courier && is_first)
            courier_resume(member->courier, &family->told, pipeline_subject(member->pipeline).now);
    }
}

bool family_leaves_out(const struct family *family, enum audience audience) {
    ARRAY_EACH (member, &family->members)
        if (member->courier && courier_leaves_out(member->courier, audience))
            return true;
    return false;
}

void family_catch_up(struct family *family) {
    family->has_widened_audience = false;
    ARRAY_EACH (member, &family->members)
        if (member->courier)
            courier_catch_up(member->courier);
}

void family_gather_output(struct family *family) {
    for (size_t i = 1; family->plan->output && i < family->members.count; i++)
        printer_take_over(&family->members.items[0].printer, &family->members.items[i].printer);
    family->behind_since = 0;
}

static void meet(struct family *family) {
    pipeline_catch_up(family->members.items[0].pipeline);
    family_gather_output(family);
}

void family_apply(struct family *family, struct batch *batch, bool is_live) {
    struct pipeline *root = family->members.items[0].pipeline;
    if (!family->moves_in_strides)
        pipeline_apply(root, batch, is_live);
    for (struct rows rows = {batch, 0, 0}; family->moves_in_strides && rows.end < batch->rows;
         rows.first = rows.end) {
        rows.end =
            MIN(batch->rows, rows.first + STRIDE_ROWS - (size_t)(family->rows % STRIDE_ROWS));
        batch_borrow(&family->stride, rows);
        pipeline_apply(root, &family->stride, is_live);
        family->rows += family->stride.rows;
        if (family->rows % STRIDE_ROWS == 0)
            meet(family);
        else if (!family->behind_since)
            family->behind_since = steady_clock();
    }
    if (family->has_widened_audience)
        family_catch_up(family);
}

timestamp family_keep_up(struct family *family) {
    if (family->behind_since && steady_clock() >= family->behind_since + LONGEST_STRIDE)
        meet(family);
    return family->behind_since ? family->behind_since + LONGEST_STRIDE : TIME_NEVER;
}

void family_rest(struct family *family) {
    pipeline_release_rows(family->members.items[0].pipeline);
    if (family->moves_in_strides)
        meet(family);
}

timestamp family_idle(struct family *family, timestamp idle) {
    timestamp due = pipeline_idle(family->members.items[0].pipeline, idle);
    family_gather_output(family);
    return due;
}

timestamp family_pass_time(struct family *family, timestamp now, timestamp idle) {
    timestamp wait = pipeline_pass_time(family->members.items[0].pipeline, now, idle);
    family_gather_output(family);
    return wait;
}

void family_finish(struct family *family, uint64_t rejected) {
    const struct output *output = family->plan->output;
    pipeline_finish(family->members.items[0].pipeline);
    family_gather_output(family);
    ARRAY_EACH (member, &family->members) {
        struct pipeline_totals totals = pipeline_totals(member->pipeline);
        if (output && (output->emitted & EMIT_SUMMARY) && !member->settings->is_hidden)
            print_summary(&member->printer,
                          (struct feed_counts){totals.rows, totals.filtered,
                                               member == family->members.items ? rejected : 0,
                                               totals.late});
    }
    family_gather_output(family);
}

void family_inherit(struct family *family, struct family *old, bool has_committed) {
    bool has_told = has_committed && old->audience != AUDIENCE_NOBODY;
    if (!has_told) {
        family->told = old->told;
        old->told = (struct told_alerts){0};
    }
    ARRAY_EACH (former, &old->members) {
        if (former->courier && has_told)
            courier_list_told(former->courier, &family->told);
        ARRAY_EACH (member, &family->members)
            if (member->pipeline && former->pipeline &&
                strcmp(member->settings->name, former->settings->name) == 0)
                pipeline_inherit(member->pipeline, former->pipeline);
    }
}

void family_withdraw_alerts(struct family *family, const struct settings *settings) {
    ARRAY_EACH (member, &family->members)
        if (member->courier)
            courier_withdraw(member->courier, settings, pipeline_subject(member->pipeline).now);
}

void family_undo_history(struct family *family) {
    ARRAY_EACH (member, &family->members)
        if (member->pipeline)
            pipeline_undo_history(member->pipeline);
}

bool family_has_news(const struct family *family) {
    ARRAY_EACH (member, &family->members)
        if (!spool_is_empty(&member->printer.spool) ||
            (member->courier && courier_is_holding(member->courier)))
            return true;
    return family->is_on_trial;
}

void family_commit(struct family *family) {
    family->is_committed = true;
    family_defer_output(family, family->is_deferred);
    ARRAY_EACH (member, &family->members)
        if (member->courier)
            courier_commit(member->courier);
}

bool family_prints(const struct family *family) {
    ARRAY_EACH (member, &family->members)
        if (!member->settings->is_hidden)
            return true;
    return false;
}

void family_defer_output(struct family *family, bool is_deferred) {
    family->is_deferred = is_deferred;
    family->members.items[0].printer.spool.is_held = is_deferred || !family->is_committed;
}

bool family_flush(struct family *family, bool is_urgent, struct error *error) {
    const struct output *output = family->plan->output;
    if (!output)
        return true;
    printer_flush(&family->members.items[0].printer, is_urgent);
    if (output->failure.status != EXIT_DONE)
        *error = output->failure;
    return output->failure.status == EXIT_DONE;
}

void family_close(struct family *family) {
    ARRAY_EACH (member, &family->members) {
        courier_free(member->courier);
        pipeline_free(member->pipeline);
        printer_free(&member->printer);
        ARRAY_FREE(&member->outlets);
    }
    ARRAY_FREE(&family->members);
    ARRAY_FREE(&family->stride.columns);
    told_alerts_free(&family->told);
}
