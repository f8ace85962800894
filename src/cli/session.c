#include "session.h"

#include "check.h"
#include "config_file.h"
#include "feedtop/base/system.h"
#include "feedtop/base/thread.h"
#include "feedtop/data/lineage.h"

#include <unistd.h>

#define LOOK_INTERVAL (400 * MILLISECOND)
#define DEFAULT_CONFIG "feedtop.yaml"

static struct engine_plan plan_of(const struct invocation *invocation) {
    struct engine_plan plan = invocation_plan(invocation);
    plan.is_shown = plan.follows = true;
    plan.delivery.reach =
        invocation->options.is_dry_run ? DELIVER_NOTHING : DELIVER_FROM_FIRST_LIVE_ROW;
    plan.replay = invocation->options.replay;
    return plan;
}

static void *work(void *context) {
    struct session *session = context;
    session->has_worked = engine_work(session->engine, &session->failure);
    return NULL;
}

static bool resume(struct session *session, struct error *error) {
    session->is_running = thread_start(&session->thread, work, session);
    return session->is_running || error_set(error, "cannot start a thread");
}

static void join(struct session *session) {
    if (session->is_running)
        pthread_join(session->thread, NULL);
    session->is_running = false;
}

/* Fails if the engine had just failed by itself. */
static bool suspend(struct session *session, struct error *error) {
    engine_suspend(session->engine);
    join(session);
    *error = session->failure;
    return session->has_worked;
}

static struct stat status_of(const char *path) {
    struct stat status = {0};
    if (path)
        stat(path, &status);
    return status;
}

static bool are_alike(struct stat a, struct stat b) {
    return a.st_ino == b.st_ino && a.st_size == b.st_size &&
           memcmp(&STATUS_MODIFIED(a), &STATUS_MODIFIED(b), sizeof(struct timespec)) == 0;
}

bool session_begin(struct session *session, struct invocation *invocation, struct error *error) {
    const char *path = invocation->options.config.text;
    *session = (struct session){invocation, .current = invocation, .config_path = path,
                                .loaded = status_of(path), .has_worked = true};
    session->look_at =
        S_ISREG(session->loaded.st_mode) || invocation->attached.path ? 0 : TIME_NEVER;
    session->engine = engine_new(plan_of(invocation), error);
    return session->engine && resume(session, error);
}

/* A map's new entries are added to those it had, and so is a mark for missing values. */
static void merge_words(struct words *fresh, struct words old, struct arena *arena) {
    struct word *all = ARENA_NEW(arena, struct word, old.count + fresh->count);
    size_t count = 0;
    ARRAY_EACH (word, &old)
        all[count++] = words_find(*fresh, word->text) ? *words_find(*fresh, word->text) : *word;
    ARRAY_EACH (word, fresh)
        if (!words_find(old, word->text))
            all[count++] = *word;
    *fresh = (struct words){all, count, true};
}

static bool set_option(struct feed_settings *feed, struct edit edit, struct arena *arena,
                       struct error *error) {
    char *name = arena_printf(arena, "--%s", edit.option);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    struct command_line line = {0};
    struct feed_settings old = *feed;
    bool is_set =
        command_line_parse(&line, (char *[]){name, (char *)edit.text, NULL},
                           (const struct option_table *[]){&feed_options}, 1, arena, error) &&
        command_line_apply(&line, 0, feed, arena, error);
    const struct option *option = is_set ? line.flags.items[0].option : NULL;
    if (option && (option->shape == OPTION_DEFINITIONS ||
                   slice_among(slice_of(option->name), "types rename missing")))
        merge_words((struct words *)((char *)feed + option->offset),
                    *(struct words *)((char *)&old + option->offset), arena);
    command_line_free(&line);
    return is_set;
}

static bool add_rule(struct settings *settings, struct edit edit, struct error *error) {
    ARRAY_EACH (alert, &settings->alerts)
        if (strcmp(alert->name, edit.text) == 0)
            return error_set(error, "there is such a rule already");
    *ARRAY_PUSH(&settings->alerts) =
        (struct alert_settings){.name = edit.text,
                                .feed.text = edit.feed,
                                .when = {.text = edit.text, .place.origin = ":alert"}};
    return true;
}

static bool build_settings(const struct session *session, struct slice config,
                           struct invocation *next, struct error *error) {
    struct settings *settings = &next->settings;
    *next = *session->original;
    *settings = (struct settings){0};
    next->known_config = config;
    if (session->has_saved) {
        next->line = (struct command_line){0};
        next->options.alerts = next->options.feeds = (struct words){0};
        next->options.config.text = session->config_path;
    }
    if (!invocation_settle(next, error))
        return false;
    ARRAY_EACH (edit, &session->edits) {
        struct feed_settings *feed = feed_named(settings, (struct word){.text = edit->feed}, error);
        if (feed && !(edit->option ? set_option(feed, *edit, &settings->arena, error)
                                   : add_rule(settings, *edit, error)))
            return false;
    }
    return lineage_check(settings, error);
}

/* The engine is not running, and is left so. */
static bool switch_to(struct session *session, struct invocation *next, struct error *error) {
    struct engine *engine = engine_succeed(session->engine, plan_of(next), error);
    if (!engine)
        return false;
    session->engine = engine;
    session->fallback = session->current;
    session->current = next;
    return true;
}

/* `config` is the text of the config, or NULL for what its file has now. */
static bool rebuild(struct session *session, struct slice config, struct error *error) {
    struct invocation *next = NEW(struct invocation);
    struct error ignored;
    bool is_built = build_settings(session, config, next, error),
         is_suspended = is_built && suspend(session, error);
    bool has_switched = is_suspended && switch_to(session, next, error);
    if (is_suspended)
        resume(session, &ignored);
    if (has_switched) {
        *ARRAY_PUSH(&session->later) = next;
        session->has_just_edited = false;
        session->saved_config = (struct slice){0};
        return true;
    }
    struct buffer hidden = {0};
    secrets_add_hidden(&next->settings.secrets, &hidden, slice_of(error->message));
    error_set(error, "%s", buffer_string(&hidden));
    buffer_free(&hidden);
    settings_free(&next->settings);
    free(next);
    return false;
}

bool session_reload(struct session *session, struct error *error) {
    return rebuild(session, (struct slice){0}, error);
}

static struct slice running_config(const struct session *session) {
    return session->saved_config.data ? session->saved_config
                                      : session->current->settings.config_text;
}

/* Edits go on top of the config that runs, since the file may be broken just now. */
static bool apply_edits(struct session *session, struct error *error) {
    return rebuild(session, running_config(session), error);
}

bool session_edit(struct session *session, struct edit edit, struct error *error) {
    if (session->original->attached.path && !attachment_takes_option(edit.option, error))
        return false;
    *ARRAY_PUSH(&session->edits) =
        (struct edit){arena_printf(&session->arena, "%s", edit.feed), edit.option,
                      arena_printf(&session->arena, "%s", edit.text)};
    bool is_applied = apply_edits(session, error);
    session->edits.count -= !is_applied;
    session->has_just_edited |= is_applied;
    return is_applied;
}

bool session_undo(struct session *session, struct error *error) {
    if (session->edits.count == 0)
        return error_set(error, "there is nothing to undo");
    session->edits.count--;
    bool is_undone = apply_edits(session, error);
    session->edits.count += !is_undone;
    return is_undone;
}

bool session_save(struct session *session, const char *path, bool overwrites, struct error *error) {
    if (session->original->attached.path)
        return error_set(error, "attached, there is no config to save");
    path = *path                  ? arena_printf(&session->arena, "%s", path)
           : session->config_path ? session->config_path
                                  : DEFAULT_CONFIG;
    struct slice running = running_config(session);
    bool is_there = S_ISREG(status_of(path).st_mode), is_running = config_file_has(path, running);
    bool leaves_out_feeds = session->current->options.feeds.count > 0;
    if (is_there && (!is_running || leaves_out_feeds) && !overwrites)
        return error_set(
            error, "%s is there already, and is not what runs; name another file, or type :save!",
            path);
    if (invocation_reads(session->current, path))
        return error_set(error, "%s is one of the sources", path);
    /* Comments are carried over, but not layout or anchors. */
    session->backup = NULL;
    if (is_there && !config_file_has(path, session->last_written) &&
        !(session->backup = config_file_back_up(path, &session->arena, error)))
        return false;
    if (!suspend(session, error))
        return false;
    struct buffer bare = {0}, config = {0};
    check_add_config(&bare, &session->current->settings, session->engine, true);
    config_add_with_comments(&config, buffer_slice(&bare), running.data ? running : slice_of(""));
    buffer_free(&bare);
    bool is_saved = config_file_write(path, buffer_slice(&config), &session->current->settings,
                                      is_running ? running : (struct slice){0}, error);
    if (is_saved) {
        session->saved_config = session->last_written =
            slice_copy(&session->arena, buffer_slice(&config));
        session->config_path = path;
        session->has_saved = true;
        session->loaded = status_of(path);
        session->look_at = 0;
        session->edits.count = 0;
    }
    buffer_free(&config);
    return resume(session, error) && is_saved;
}

bool session_config_has_changed(struct session *session) {
    if (steady_clock() < session->look_at)
        return false;
    struct stat before = session->seen;
    session->seen = status_of(session->config_path);
    session->look_at = steady_clock() + LOOK_INTERVAL;
    if (engine_is_outdated(session->engine))
        return true;
    /* An editor may take a moment to write it. */
    if (session->seen.st_ino == 0 || are_alike(session->seen, session->loaded) ||
        !are_alike(session->seen, before))
        return false;
    session->loaded = session->seen;
    return true;
}

bool session_recover(struct session *session, struct error *why) {
    struct error ignored;
    join(session);
    *why = session->failure;
    if (session->has_worked || !session->fallback ||
        !switch_to(session, session->fallback, &ignored))
        return false;
    session->edits.count -= session->has_just_edited && session->edits.count > 0;
    session->fallback = NULL;
    return resume(session, &ignored);
}

int session_end(struct session *session, struct error *error) {
    int status = -1;
    if (session->engine) {
        engine_stop(session->engine);
        join(session);
        if (!session->has_worked)
            *error = session->failure;
        status = engine_finish(session->engine, session->has_worked, error)
                     ? invocation_status(session->current, session->engine)
                     : -1;
        engine_free(session->engine);
    }
    ARRAY_EACH (invocation, &session->later) {
        settings_free(&(*invocation)->settings);
        free(*invocation);
    }
    ARRAY_FREE(&session->later);
    ARRAY_FREE(&session->edits);
    arena_free(&session->arena);
    return status;
}
