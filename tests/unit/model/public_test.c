/* Models that R and scikit-learn exported, and the answers that came with them. */
#include "cases.h"
#include "feedtop/base/file.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#define FOLDER "../shared/data/pmml/"

static struct slice read_whole(struct arena *arena, const char *path) {
    struct buffer text = {0};
    int descriptor = open(path, O_RDONLY);
    assert_true(descriptor >= 0 && file_read_at(descriptor, 0, 1 << 20, &text));
    close(descriptor);
    return slice_of(buffer_finish(&text, arena));
}

static glob_t find_or_skip(const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) {
        print_message("skipped: there is no %s\n", pattern);
        skip();
    }
    return found;
}

static struct slice take_cell(struct slice *line) {
    if (!slice_take(line, "\""))
        return slice_trim(slice_cut(line, ','));
    struct slice cell = slice_cut(line, '"');
    slice_take(line, ",");
    return cell;
}

/* Has no data if there is no such column. */
static struct slice cell_under(struct slice header, struct slice line, const char *name) {
    while (header.size > 0) {
        struct slice cell = take_cell(&line);
        if (slice_is(take_cell(&header), name))
            return cell;
    }
    return (struct slice){0};
}

static void check_answer(const struct model *model, struct prediction prediction,
                         struct slice header, struct slice line) {
    struct slice rest = line, expected = take_cell(&rest);
    if (model_predicts_text(model))
        assert_true(slice_equal(prediction.value.text, expected));
    else
        assert_close(prediction.value.number, cell_of(expected).number, 1e-9);
    for (size_t i = 0; i < model_class_count(model); i++) {
        expected = cell_under(header, line, filled("Probability_%s", model_class_name(model, i)));
        assert_true(fabs(prediction.probabilities[i] - cell_of(expected).number) < 1e-9);
    }
}

static void check_rattle_model(struct arena *arena, const char *path) {
    static const char *const sets[] = {"Audit", "Auto", "Iris", "Versicolor"};
    struct slice name = slice_of(strrchr(path, '/') + 1), rows = slice_of("");
    name = slice_cut(&name, '.');
    TABLE_EACH (set, sets)
        if (slice_ends_with(name, *set))
            rows = read_whole(arena, filled(FOLDER "rattle/csv/%s.csv", *set));
    struct slice answers =
        read_whole(arena, filled(FOLDER "rattle/csv/%.*s.csv", SLICE_ARGS(name)));
    struct slice header = slice_cut(&rows, '\n'), answer_header = slice_cut(&answers, '\n');
    struct model *model = must_load(read_whole(arena, path), path);
    struct scorer *scorer = scorer_new(model);
    assert_int_equal(model_class_count(model) > 0,
                     slice_contains_folded(answer_header, slice_of("Probability_")));
    while (rows.size > 0) {
        struct slice row = slice_cut(&rows, '\n');
        struct model_cell cells[MOST_INPUTS];
        for (size_t i = 0; i < model_input_count(model); i++)
            cells[i] = cell_of(cell_under(header, row, model_input_name(model, i)));
        check_answer(model, scorer_score(scorer, cells), answer_header, slice_cut(&answers, '\n'));
    }
    assert_int_equal(answers.size, 0);
    scorer_free(scorer);
    model_free(model);
}

TEST(rattle_models_give_their_answers_row_for_row) {
    glob_t found = find_or_skip(FOLDER "rattle/pmml/*.pmml");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct arena arena = {0};
        check_rattle_model(&arena, found.gl_pathv[i]);
        arena_free(&arena);
    }
    globfree(&found);
}

/* The first category that the field lists, else the start of its interval, else 1. */
static struct model_cell valid_cell(const char *pmml, const char *name) {
    const char *field = strstr(pmml, filled("<DataField name=\"%s\"", name));
    assert_non_null(field);
    struct slice next = slice_of(strchr(field + 1, '<'));
    if (!slice_take(&next, "<Value value=\"") &&
        !slice_take(&next, "<Interval closure=\"closedClosed\" leftMargin=\""))
        return (struct model_cell){1};
    return cell_of(slice_cut(&next, '"'));
}

static void check_scores(const char *pmml, const char *path) {
    struct model *model = must_load(slice_of(pmml), path);
    struct model_cell cells[MOST_INPUTS];
    for (size_t i = 0; i < model_input_count(model); i++)
        cells[i] = valid_cell(pmml, model_input_name(model, i));
    struct scorer *scorer = scorer_new(model);
    struct prediction prediction = scorer_score(scorer, cells);
    if (!prediction.value.text.data && !isfinite(prediction.value.number))
        fail_msg("%s gives no prediction", path);
    double total = 0;
    for (size_t i = 0; i < model_class_count(model); i++)
        total += prediction.probabilities[i];
    assert_close(total, model_class_count(model) > 0, 1e-6);
    scorer_free(scorer);
    model_free(model);
}

TEST(other_exporters_models_load_and_score) {
    glob_t found = find_or_skip(FOLDER "sklearn-pmml-model/*.pmml");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct arena arena = {0};
        check_scores(read_whole(&arena, found.gl_pathv[i]).data, found.gl_pathv[i]);
        arena_free(&arena);
    }
    globfree(&found);
}

RUN_TESTS(T(rattle_models_give_their_answers_row_for_row), T(other_exporters_models_load_and_score))
