#pragma once

#include "feedtop/config/config.h"
#include "feedtop/engine/engine.h"
#include "feedtop/manual/manual.h"
#include "feedtop/sim/sim.h"

#define FEEDTOP_VERSION "0.1.0"

struct size {
    int width, height;
};

#define NO_STEP UINT64_MAX

/* The flags that are not a feed's. */
struct cli_options {
    struct word config, rejects, output, store, column;
    struct store_limits store_limits;
    struct words alerts, feeds, compared, parameters;
    struct replay replay;
    struct bounds bounds;
    uint64_t memory, threads, seed, steps;
    bool follows, is_strict, is_dry_run, delivers_all, tests_sinks, is_for_each, wants_graph,
        wants_snapshot, wants_raw, wants_config, wants_help, wants_version;
    struct size size; /* zeroed unless it is given */
    unsigned emitted;
    const struct output_style *style;
    enum severity fail_on;
    const struct manual_form *generated;
};

struct invocation {
    struct command_line line;
    struct cli_options options;
    struct settings settings;
    struct slice known_config; /* stands in for the config file's text, unless it is NULL */
    struct demo demo;          /* whose config stands in if none is named; or zeroed */
    timestamp demo_length;     /* of its simulations, or 0 for no end */
    struct attachment attached;
    bool stands_in_for_dashboard; /* `run` because there is no terminal */
};

enum { FEED_TABLE, CLI_TABLE };
extern const struct option_table cli_option_table;
extern const struct manual feedtop_manual;

/* Whether the file is one of the feeds' sources. */
bool invocation_reads(const struct invocation *invocation, const char *path);
/* Builds the settings from the config, if there is one, the sources and the flags. */
bool invocation_settle(struct invocation *invocation, struct error *error);
/* The parts of a plan that every command has. */
struct engine_plan invocation_plan(const struct invocation *invocation);
/* Shows a long read's progress on standard error, if that is a terminal. */
void plan_show_progress(struct engine_plan *plan);
/* As engine_run. The first SIGINT or SIGTERM ends the input, and a second one kills. */
bool run_until_signalled(struct engine *engine, struct error *error);
/* EXIT_FLAGGED under --fail-on and --strict, and otherwise EXIT_DONE. */
int invocation_status(const struct invocation *invocation, const struct engine *engine);

/* Each returns an exit status, or -1 with an error. */
typedef int command(struct invocation *invocation, struct error *error);
command command_watch, command_run, command_check, command_report, command_demo, command_attach,
    command_learn;

/* Each has its summary as its value. */
struct words demo_names(struct arena *arena);

/* These take settled settings. */
command show_dashboard, print_snapshot, print_results;
struct output output_of(const struct invocation *invocation);
struct engine_plan plan_of_run(const struct invocation *invocation, struct output *output);
int run_as_service(struct invocation *invocation, struct output *output, struct error *error);
/* Whether that feed key can be set under `attach`. */
bool attachment_takes_option(const char *name, struct error *error);
size_t invocation_shown_feeds(const struct invocation *invocation);

/* A line on standard error, with no secret in it. */
void print_remark(const struct settings *settings, const char *text);
int print_text(struct slice text, struct error *error);
