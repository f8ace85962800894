/* The `missing` watch: a column that the device usually reports is missing six times in a row. */
#include "spells.h"

/* Text in a number column is for the `schema` watch. */
static void judge_presence(struct checker *checker, const struct batch *batch, uint32_t column,
                           uint8_t *verdicts) {
    struct vector values = batch_values(batch, checker->scope.schema, column);
    size_t rows = batch->rows;
    for (size_t row = 0; values.texts && row < rows; row++)
        verdicts[row] = values.texts[row].slice.data ? CELL_IS_FINE : CELL_IS_ODD;
    if (values.numbers)
        judge_numbers(values.numbers, rows, CELL_IS_ODD, CELL_SAYS_NOTHING, verdicts);
}

static const char *describe_outage(struct checker *checker, uint32_t column, uint32_t rows,
                                   double fine_share) {
    return arena_printf(&checker->arena, "missing for %s rows, usually %s present",
                        count_label(rows).text, percent_label(fine_share).text);
}

static void missing_observe(struct checker *checker, const struct batch *batch) {
    static const struct spell_kind outages = {
        judge_presence, describe_outage, CELL_IS_ODD, {"reported again", "still missing"}};
    spells_observe(checker->state, &outages, checker, batch);
}

static void missing_forget(struct checker *checker, uint32_t device) {
    spells_forget(checker->state, device);
}

static void missing_transfer(struct checker *checker, struct codec *codec) {
    spells_transfer(checker->state, codec);
}

static void missing_free(struct checker *checker) {
    spells_free(checker->state);
}

const struct checker_kind watch_missing = {
    .name = "missing",
    .state_size = sizeof(struct spells),
    .observe = missing_observe,
    .forget = missing_forget,
    .transfer = missing_transfer,
    .free = missing_free,
};
