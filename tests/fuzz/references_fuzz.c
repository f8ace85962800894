/* PMML if the input starts with <, and otherwise GeoJSON. Whatever loads is then used. */
#include "feedtop/base/random.h"
#include "feedtop/reference/references.h"
#include "fixture.h"

enum { ROWS_SCORED = 12, POINTS_TRIED = 8 };

static void print_prediction(const struct model *model, struct prediction prediction,
                             struct buffer *out) {
    buffer_printf(out, "%a %.*s", prediction.value.number, SLICE_ARGS(prediction.value.text));
    for (size_t i = 0; i < model_class_count(model); i++)
        buffer_printf(out, " %s=%a", model_class_name(model, i), prediction.probabilities[i]);
    buffer_add_char(out, '\n');
}

/* A scorer that has seen other rows must agree with a new one. */
static void score_rows(const struct model *model) {
    static const double numbers[] = {0, 1, 2, -1, 0.5, 3, 100, NAN, NAN, 1e308, -1e19, 1e-320};
    static const char texts[][8 + READ_PADDING] = {"a",    "b",    "c", "red", "low",
                                                   "high", "true", "1", " é "};
    struct model_cell *cells = NEW_ARRAY(struct model_cell, model_input_count(model));
    struct scorer *used = scorer_new(model);
    struct buffer by_used = {0}, by_new = {0};
    struct random random = {1};
    for (int row = 0; row < ROWS_SCORED; row++) {
        for (size_t i = 0; i < model_input_count(model); i++) {
            bool is_text =
                (strcmp(model_input_name(model, i), "c") == 0) != (random_below(&random, 8) == 0);
            cells[i] =
                is_text
                    ? (struct model_cell){NAN,
                                          slice_of(texts[random_below(&random, COUNT_OF(texts))])}
                    : (struct model_cell){numbers[random_below(&random, COUNT_OF(numbers))]};
        }
        struct scorer *fresh = scorer_new(model);
        print_prediction(model, scorer_score(used, cells), &by_used);
        print_prediction(model, scorer_score(fresh, cells), &by_new);
        scorer_free(fresh);
    }
    require_same_lines(buffer_slice(&by_used), buffer_slice(&by_new));
    buffer_free(&by_used);
    buffer_free(&by_new);
    scorer_free(used);
    free(cells);
}

static void try_model(struct slice text) {
    struct error error = {0};
    struct model *model = model_load(text, "model", &error);
    if (model)
        score_rows(model);
    else
        require_message(&error);
    model_free(model);
}

/* No place is further off than the other side of the earth, and the shape's own points are on it.
 */
static void measure_fence(const struct fence *fence) {
    static const struct location places[] = {{0, 0}, {90, 0}, {-90, 180}, {0, -180}, {53.4, -2.99}};
    TABLE_EACH (place, places) {
        double metres = fence_distance(fence, *place);
        REQUIRE(metres >= 0 && metres < 20.1e6);
    }
    for (size_t i = 0; i < fence->points.count; i += fence->points.count / POINTS_TRIED + 1)
        REQUIRE(fence_distance(fence, fence->points.items[i]) < 1);
}

static void try_shape(struct slice text) {
    struct error error = {0};
    struct fence fence = {0};
    if (fence_read_geojson(&fence, text, "shape", &error))
        measure_fence(&fence);
    else
        require_message(&error);
    fence_free(&fence);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice text = padded_copy((struct slice){(const char *)data, size}, '\0');
    (slice_starts_with(text, "<") ? try_model : try_shape)(text);
    free((char *)text.data);
    return 0;
}
