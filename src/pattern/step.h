#pragma once

#include "feedtop/data/lineage.h"
#include "feedtop/pattern/steps.h"

struct step {
    const struct step_kind *kind;
    enum stage stage;
    const struct settings *settings;
    const struct feed_settings *feed;
    struct word entry; /* its line of the config, where it has one of its own */
    struct scope input;
    struct expr *expr; /* or NULL */
    enum expr_use use;
    void *state;
    uint64_t filtered, absorbed;
    const char *fault, *warning;

    /* A step that only drops rows leaves these alone. */
    struct schema schema;
    struct column_list origins; /* by column: the input's, or NO_ID for one that is made here */
    struct column_list places;  /* the other way round */
    struct {
        bool is_adapted;
        uint32_t input_version, made;
    } layout;

    struct batch own, view;  /* the view borrows its vectors */
    struct column_list rows; /* of the input, that go on */
};

/* All but `apply` are optional. */
struct step_kind {
    bool only_drops_rows;
    size_t state_size;
    void (*begin)(struct step *step);
    bool (*check)(const struct step *step, struct scope scope, struct error *error);
    /* Changes one of the input's columns as it passes. False leaves it out. */
    bool (*adjust)(const struct step *step, struct column *column);
    /* After the input's columns have been passed on. */
    void (*adapt)(struct step *step);
    struct batch *(*apply)(struct step *step, struct batch *batch);
    void (*forget)(struct step *step, uint32_t device);
    /* For a step with devices of its own: lets that share of them go, and lists any that its rows
     * had as ids. */
    void (*shed)(struct step *step, double share, struct column_list *retired);
    void (*transfer)(struct step *step, struct codec *codec);
    void (*free)(struct step *step);
};

extern const struct step_kind step_inherit, step_rename, step_explode, step_key, step_pivot,
    step_dedupe, step_where, step_derive, step_keep, step_enrich, step_split, step_call,
    step_sequence;

void step_adapt(struct step *step);
/* Adds one that is made here, or gives it the type that it lacked. Returns NO_ID past the limit. */
uint32_t step_add_column(struct step *step, struct column column);
/* Sets the column that the entry names, in place of any of the input's by that name. */
void step_make_column(struct step *step, struct column column);
/* The batch under the step's schema, but for the columns that are made here. */
struct batch *step_view(struct step *step, const struct batch *batch);
/* One of the step's own vectors, with room for `rows`, put in its place in the view. */
struct vector step_own_vector(struct step *step, uint32_t column, size_t rows);
/* Passes on the rows that are listed in `rows`. */
struct batch *step_pass_rows(struct step *step, struct batch *batch);
/* A column that is still to come is no fault in a lenient scope. `column` is then NO_ID. */
bool step_require(struct scope scope, struct word name, uint32_t *column, struct error *error);
/* Fails where the entry would replace a column that others depend on. */
bool step_check_name(const struct step *step, struct scope scope, struct error *error);

/*
 * Turns an input's column into a value of a join or a sequence, where it has `prefix`. One that
 * only repeats another is passed on just if the config mentions it.
 */
bool column_is_passed_on(const struct settings *settings, const char *prefix, struct column *column,
                         bool is_repetition);

bool sequence_check_settings(const struct settings *settings, const struct feed_settings *feed,
                             struct error *error);
/* The calls in its conditions that remember a device's rows, such as prev(x), each named by its
 * text. */
void sequence_list_row_calls(const struct feed_settings *feed, struct word_list *list,
                             struct arena *arena);
/* The matches that the feed's clock completes. TIME_NEVER is the end of input. */
void sequence_add_to_picture(const struct step *step, struct sequence_picture *picture);
struct batch *sequence_advance(struct step *step, timestamp now, timestamp *due);

bool pivot_holds_rows(const struct step *step);
struct batch *pivot_release_rows(struct step *step);
