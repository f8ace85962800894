/* From the command line and the config to one set of settings. */
#include "cli.h"
#include "feedtop/base/file.h"
#include "feedtop/data/lineage.h"

#include <unistd.h>

enum { MOST_PARSER_THREADS = 3 };

static bool read_size(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    struct slice rest = slice_of(node->text);
    double width, height;
    if (!number_parse(slice_cut(&rest, 'x'), &width) || !number_parse(rest, &height) ||
        MIN(width, height) < 1 || MAX(width, height) > 1000)
        return error_at(error, node->place,
                        "expected columns and lines up to 1000, such as 120x40, not \"%s\"",
                        node->text);
    *(struct size *)field = (struct size){(int)width, (int)height};
    return true;
}

#define CLI(field) offsetof(struct cli_options, field)

/* clang-format off */
static const struct option cli_rows[] = {
    {"config", OPTION_SCALAR, CLI(config), option_read_word, "FILE",
     "loads a YAML config; flags win over it", 'c'},
    {"alert", OPTION_REPEATED, CLI(alerts), option_read_words, "EXPR",
     "adds a rule, such as 'temp > 80'", 0},
    {"feed", OPTION_LIST, CLI(feeds), option_read_words, "NAMES",
     "only these feeds", 0},
    {"tail", OPTION_SWITCH, CLI(bounds.tails), option_read_bool, NULL, "starts at the end of a file, and follows it", 0},
    {"since", OPTION_SCALAR, CLI(bounds.since), option_read_moment, "TIME", "starts here, or a span such as 2h before the last row", 0},
    {"until", OPTION_SCALAR, CLI(bounds.until), option_read_moment, "TIME", "stops before this time or span", 0},
    {"replay", OPTION_SCALAR, CLI(replay), option_read_replay, "PACE",
     "paces recorded data: 60x, or 20/s", 0},
    {"snapshot", OPTION_SWITCH, CLI(wants_snapshot), option_read_bool, NULL,
     "prints the screen as text once the input is read", 0},
    {"size", OPTION_SCALAR, CLI(size), read_size, "COLSxLINES",
     "of the snapshot (default 120x40; learn 80x24)", 0},
    {"follow", OPTION_SWITCH, CLI(follows), option_read_bool, NULL,
     "run: keeps reading as files grow", 'f'},
    {"emit", OPTION_LIST, CLI(emitted), option_read_emitted, "KINDS",
     "run: windows,alerts (default), rows, summary", 0, "windows alerts rows summary"},
    {"as", OPTION_SCALAR, CLI(style), option_read_output_style, "FORMAT",
     "run: table (on a terminal), json or csv", 0, "table json csv"},
    {"fail_on", OPTION_SCALAR, CLI(fail_on), option_read_severity, "SEVERITY",
     "exits 3 if an alert this grave fired", 0, "info warning critical"},
    {"dry_run",     OPTION_SWITCH,   CLI(is_dry_run),     option_read_bool,         NULL,         "delivers nothing to any sink", 0},
    {"deliver",     OPTION_SWITCH,   CLI(delivers_all),   option_read_bool,         NULL,         "serves every sink, even from recorded data", 0},
    {"notify",      OPTION_SWITCH,   CLI(tests_sinks),    option_read_bool,         NULL,         "check: sends a test message through each sink", 0},
    {"graph",       OPTION_SWITCH,   CLI(wants_graph),    option_read_bool,     NULL,       "check: prints the pipeline as a Mermaid flowchart", 0},
    {"output",      OPTION_SCALAR,   CLI(output),         option_read_word,     "PATH",     "report: the file, or the folder for --each", 'o'},
    {"each",        OPTION_SWITCH,   CLI(is_for_each),    option_read_bool,     NULL,       "report: one for each device and window", 0},
    {"compare",     OPTION_PAIR,     CLI(compared),       option_read_words,    "A B",      "report: two devices, or two periods", 0},
    {"strict", OPTION_SWITCH, CLI(is_strict), option_read_bool, NULL,
     "exits 3 if a row was rejected", 0},
    {"rejects", OPTION_SCALAR, CLI(rejects), option_read_word, "FILE",
     "appends the rejected rows, with line and cause", 0},
    {"store", OPTION_SCALAR, CLI(store), option_read_word, "FILE", "run: keeps history and state there, and goes on from it", 0},
    {"retention", OPTION_SCALAR, CLI(store_limits.retention), option_read_duration, "SPAN", "of the store's history (default 730d)", 0},
    {"store_size", OPTION_SCALAR, CLI(store_limits.size), option_read_bytes, "SIZE", "bounds the store (default 1G)", 0},
    {"memory", OPTION_SCALAR, CLI(memory), option_read_bytes, "SIZE",
     "bounds the state (default 1G)", 0},
    {"threads", OPTION_SCALAR, CLI(threads), option_read_count, "N",
     "that parse (default: a core each, up to 4)", 0},
    {"raw", OPTION_SWITCH, CLI(wants_raw), option_read_bool, NULL,
     "demo, learn: prints the feed itself", 0},
    {"show_config", OPTION_SWITCH, CLI(wants_config), option_read_bool, NULL,
     "demo, learn: prints its config", 0},
    {"seed", OPTION_SCALAR, CLI(seed), option_read_count, "N",
     "demo, learn: other random numbers", 0},
    {"column", OPTION_SCALAR, CLI(column), option_read_word, "NAME",
     "learn: the column of your own feed to use", 0},
    {"steps", OPTION_SCALAR, CLI(steps), option_read_count, "N",
     "learn: starts, or prints the page, after N events", 0},
    {"set", OPTION_MAP, CLI(parameters), option_read_pairs, "NAME=VALUE",
     "learn: one of the lesson's parameters", 0},
    {"help", OPTION_SWITCH, CLI(wants_help), option_read_bool, NULL, "prints the help, of a command if one is named", 'h'},
    {"generate", OPTION_SCALAR, CLI(generated), option_read_manual_form, "WHAT",
     "prints the man page, a completion script for bash or zsh, or the config's JSON schema", 0,
     "man bash zsh schema"},
    {"version", OPTION_SWITCH, CLI(wants_version), option_read_bool, NULL,
     "prints the version", 'V'},
};
/* clang-format on */

const struct option_table cli_option_table = {cli_rows, COUNT_OF(cli_rows)};

static bool is_needed(const struct settings *settings, const struct feed_settings *feed) {
    ARRAY_EACH (shown, &settings->feeds)
        if (!shown->is_hidden && feed_descends_from(settings, shown, feed))
            return true;
    ARRAY_EACH (table, &settings->tables)
        if (feed_descends_from(settings, &table->feed, feed))
            return true;
    return false;
}

/* Drops the alerts of the feeds that --feed leaves out, and those feeds unless others need them. */
static bool keep_chosen_feeds(struct settings *settings, struct words chosen, struct error *error) {
    ARRAY_EACH (name, &chosen)
        if (!feed_named(settings, *name, error))
            return false;
    if (chosen.count == 0)
        return true;
    for (size_t i = settings->alerts.count; i-- > 0;) {
        struct word feed = settings->alerts.items[i].feed;
        if (feed.text && !words_find(chosen, feed.text) && feed_named(settings, feed, error))
            ARRAY_REMOVE(&settings->alerts, i, 1);
    }
    ARRAY_EACH (feed, &settings->feeds)
        feed->is_hidden = !words_find(chosen, feed->name);
    for (size_t i = settings->feeds.count; i-- > 0;)
        if (!is_needed(settings, &settings->feeds.items[i]))
            ARRAY_REMOVE(&settings->feeds, i, 1);
    return true;
}

size_t invocation_shown_feeds(const struct invocation *invocation) {
    size_t count = 0;
    ARRAY_EACH (feed, &invocation->settings.feeds)
        count += !feed->is_hidden;
    return count;
}

/* NULL if several have one. */
static struct feed_settings *only_feed_with_source(const struct settings *settings) {
    struct feed_settings *only = NULL;
    ARRAY_EACH (feed, &settings->feeds) {
        if (feed_has_source(feed) && only)
            return NULL;
        only = feed_has_source(feed) ? feed : only;
    }
    return only;
}

/* A SOURCE beside a config replaces the config's: FEED=SOURCE where there are several feeds. */
static bool replace_sources(struct invocation *invocation, struct error *error) {
    struct settings *settings = &invocation->settings;
    struct word **replaced = ARENA_NEW(&settings->arena, struct word *, settings->feeds.count);
    ARRAY_EACH (operand, &invocation->line.operands) {
        struct slice address = slice_of(operand->text);
        struct word name = {.text = slice_copy(&settings->arena, slice_cut(&address, '=')).data};
        struct feed_settings *feed = address.size > 0 ? feed_named(settings, name, error) : NULL;
        bool is_address = address_split(operand->text).scheme.data; /* it may hold a secret */
        if (!feed && !only_feed_with_source(settings))
            return (address.size == 0 || is_address) &&
                   error_at(error, name.place, "the config has several feeds; write FEED=%s",
                            is_address ? "ADDRESS" : operand->text);
        struct word source = {.text = feed ? address.data : operand->text};
        feed = feed ? feed : only_feed_with_source(settings);
        feed->has_replaced_source = true;
        feed->reads_in_turn = false;
        struct word **own = &replaced[feed - settings->feeds.items];
        if (!*own) {
            *own = ARENA_NEW(&settings->arena, struct word, invocation->line.operands.count);
            feed->sources = (struct words){*own, 0, true};
        }
        (*own)[feed->sources.count++] = source;
    }
    return true;
}

static void seed_simulations(struct invocation *invocation) {
    struct arena *arena = &invocation->settings.arena;
    ARRAY_EACH (feed, &invocation->settings.feeds) {
        struct word *sources = ARENA_NEW(arena, struct word, feed->sources.count);
        for (size_t i = 0; i < feed->sources.count; i++) {
            const struct simulation *simulation = simulation_at(feed->sources.items[i].text);
            sources[i] = feed->sources.items[i];
            sources[i].text = simulation ? simulation_address(simulation, invocation->options.seed,
                                                              invocation->demo_length, arena)
                                         : sources[i].text;
        }
        feed->sources.items = sources;
        feed->has_replaced_source = true;
    }
}

static const struct word standard_input = {.text = "-"};

static bool settle_configured(struct invocation *invocation, struct error *error) {
    struct settings *settings = &invocation->settings;
    struct words chosen = invocation->options.feeds;
    if (!lineage_check(settings, error) || !keep_chosen_feeds(settings, chosen, error) ||
        !replace_sources(invocation, error))
        return false;
    ARRAY_EACH (feed, &settings->feeds) {
        if (feed->sources.count == 0 && feed == only_feed_with_source(settings) &&
            !isatty(STDIN_FILENO))
            feed->sources = (struct words){&standard_input, 1, true};
        if (feed->sources.count == 0 && feed_has_source(feed))
            return error_at(error, feed->place,
                            "feed \"%s\" has no source; add source: FILE or from: FEED, or name "
                            "one after the config",
                            feed->name);
        bool takes_flags = chosen.count > 0 ? !feed->is_hidden : feed_has_source(feed);
        if (takes_flags &&
            !command_line_apply(&invocation->line, FEED_TABLE, feed, &settings->arena, error))
            return false;
    }
    return lineage_check(settings, error);
}

static bool settle_unconfigured(struct invocation *invocation, struct error *error) {
    struct feed_settings common = {
        .sources = {invocation->line.operands.items, invocation->line.operands.count, true}};
    if (common.sources.count == 0 && isatty(STDIN_FILENO))
        return error_at(error, (struct place){0},
                        "name a file or pipe a feed in; or try feedtop demo, or feedtop --help");
    if (common.sources.count == 0)
        common.sources = (struct words){&standard_input, 1, true};
    return command_line_apply(&invocation->line, FEED_TABLE, &common, &invocation->settings.arena,
                              error) &&
           engine_group_sources(&invocation->settings, &common, error) &&
           keep_chosen_feeds(&invocation->settings, invocation->options.feeds, error);
}

static bool settle_attached(struct invocation *invocation, struct error *error) {
    struct settings *settings = &invocation->settings;
    bool is_settled = attachment_read_settings(&invocation->attached, settings, error) &&
                      keep_chosen_feeds(settings, invocation->options.feeds, error);
    ARRAY_EACH (feed, &settings->feeds)
        is_settled = is_settled && command_line_apply(&invocation->line, FEED_TABLE, feed,
                                                      &settings->arena, error);
    return is_settled;
}

bool invocation_settle(struct invocation *invocation, struct error *error) {
    struct settings *settings = &invocation->settings;
    if (invocation->attached.path)
        return settle_attached(invocation, error);
    struct bounds bounds = invocation->options.bounds;
    if (bounds.tails && (bounds.since.given || bounds.until.is_span))
        return error_at(error, (struct place){.origin = "--tail"},
                        "it leaves no earlier rows to choose from; use --since alone");
    const char *path = invocation->options.config.text;
    if (path && !(invocation->known_config.data
                      ? config_load_as_file(settings, invocation->known_config, path, error)
                      : config_load_file(settings, path, error)))
        return false;
    if (!invocation->options.config.text && invocation->demo.name &&
        !config_load_text(settings, slice_of(invocation->demo.config), invocation->demo.name,
                          error))
        return false;
    if (invocation->demo.name)
        seed_simulations(invocation);
    ARRAY_EACH (condition, &invocation->options.alerts)
        *ARRAY_PUSH(&settings->alerts) = (struct alert_settings){
            .name = condition->text, .when = *condition, .is_from_flag = true};
    return settings->feeds.count > 0 ? settle_configured(invocation, error)
                                     : settle_unconfigured(invocation, error);
}

bool invocation_reads(const struct invocation *invocation, const char *path) {
    if (invocation->attached.path)
        return file_is_same(path, invocation->attached.path);
    ARRAY_EACH (feed, &invocation->settings.feeds)
        ARRAY_EACH (source, &feed->sources)
            if (file_is_same(path, source->text))
                return true;
    ARRAY_EACH (table, &invocation->settings.tables)
        ARRAY_EACH (source, &table->feed.sources)
            if (file_is_same(path, source->text))
                return true;
    return false;
}

struct engine_plan invocation_plan(const struct invocation *invocation) {
    const struct cli_options *options = &invocation->options;
    long helpers = options->threads ? (long)MIN(options->threads, 64) - 1
                                    : MIN(sysconf(_SC_NPROCESSORS_ONLN) - 1, MOST_PARSER_THREADS);
    return (struct engine_plan){.settings = &invocation->settings,
                                .checks_alerts = true,
                                .bounds = options->bounds,
                                .delivery.serves_all = options->delivers_all,
                                .memory = options->memory,
                                .attached = invocation->attached,
                                .rejects_path = options->rejects.text,
                                .parser_threads = (int)helpers};
}

int invocation_status(const struct invocation *invocation, const struct engine *engine) {
    struct engine_outcome outcome = engine_outcome(engine);
    const struct cli_options *options = &invocation->options;
    return (options->fail_on && outcome.worst_alert >= options->fail_on) ||
                   (options->is_strict && outcome.rejected > 0)
               ? EXIT_FLAGGED
               : EXIT_DONE;
}
