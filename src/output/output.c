#include "style.h"

static const struct output_style *const styles[] = {&output_table, &output_json, &output_csv};

const char *const number_figure_names[NUMBER_FIGURES] = {"min", "max",  "last", "sum", "mean",
                                                         "sd",  "skew", "p50",  "p95", "p99"};

void number_figures_of(const struct figures *figures, double values[NUMBER_FIGURES]) {
    const struct moments *moments = &figures->moments;
    bool any = figures->count > 0;
    double all[NUMBER_FIGURES] = {
        any ? moments->min : NAN,
        any ? moments->max : NAN,
        any ? moments->last : NAN,
        moments_sum(moments),
        moments_mean(moments),
        moments_sd(moments),
        moments_skew(moments),
        figures->p50,
        figures->p95,
        figures->p99,
    };
    memcpy(values, all, sizeof all);
}

bool option_read_output_style(const struct node *node, void *field, struct arena *arena,
                              struct error *error) {
    int index;
    if (!WORD_CHOOSE_KIND(node_word(node), "an output format", styles, &index, error))
        return false;
    *(const struct output_style **)field = styles[index];
    return true;
}

bool option_read_emitted(const struct node *node, void *field, struct arena *arena,
                         struct error *error) {
    static const char *const names[] = {"windows", "alerts", "rows", "summary", NULL};
    struct words words;
    if (!option_read_words(node, &words, arena, error))
        return false;
    ARRAY_EACH (word, &words) {
        int index;
        if (!word_choose(*word, "something to emit", names, &index, error))
            return false;
        *(unsigned *)field |= 1U << index;
    }
    return true;
}

void print_window(struct printer *printer, struct slice key, const struct window *window,
                  const struct shape *shape) {
    ARRAY_RESIZE(&printer->figures, printer->schema->columns.count);
    summary_figures(&window->summary, shape, printer->schema, printer->figures.items);
    printer->output->style->window(printer, key, window, &printer->spool.pending);
}

void print_alert(struct printer *printer, struct slice key, const struct alert_event *event,
                 const struct batch *batch) {
    printer->output->style->alert(printer, key, event, batch, &printer->spool.pending);
}

void print_row(struct printer *printer, struct slice key, const struct batch *batch, size_t row) {
    printer->output->style->row(printer, key, batch, row, &printer->spool.pending);
}

void print_summary(struct printer *printer, struct feed_counts counts) {
    printer->output->style->summary(printer, counts, &printer->spool.pending);
}

static bool flush(struct printer *printer, bool is_urgent, struct error *error) {
    struct output *output = printer->output;
    if (!output->has_begun && !printer->spool.is_held && output->style->begin) {
        struct spool heading = {0};
        output->has_begun = true;
        output->style->begin(output, &heading.pending);
        bool is_written = spool_flush(&heading, output->descriptor, true, error);
        spool_discard(&heading);
        if (!is_written)
            return false;
    }
    return spool_flush(&printer->spool, output->descriptor, is_urgent, error);
}

bool printer_flush(struct printer *printer, bool is_urgent, struct error *error) {
    struct error *failure = &printer->output->failure;
    if (failure->status == EXIT_DONE && flush(printer, is_urgent, failure))
        return true;
    *error = *failure;
    return false;
}

void printer_reset(struct printer *printer) {
    spool_discard(&printer->spool);
    printer->headed_columns = 0;
}

void printer_free(struct printer *printer) {
    spool_discard(&printer->spool);
    ARRAY_FREE(&printer->figures);
}
