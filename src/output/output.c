#include "style.h"

static const struct output_style *const styles[] = {&output_table, &output_json, &output_csv};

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

void print_alert(struct printer *printer, struct slice key, const struct alert_event *event) {
    printer->output->style->alert(printer, key, event, &printer->spool.pending);
}

void print_row(struct printer *printer, struct slice key, const struct batch *batch, size_t row) {
    printer->output->style->row(printer, key, batch, row, &printer->spool.pending);
}

void print_summary(struct printer *printer, struct feed_counts counts) {
    printer->output->style->summary(printer, counts, &printer->spool.pending);
}

void print_heading(const struct output *output, struct buffer *out) {
    if (output->style->begin)
        output->style->begin(output, out);
}

static bool flush(struct printer *printer, bool is_urgent, struct error *error) {
    struct output *output = printer->output;
    if (!output->has_begun && !printer->spool.is_held) {
        struct spool heading = {0};
        output->has_begun = true;
        print_heading(output, &heading.pending);
        bool is_written = spool_flush(&heading, output->descriptor, true, error);
        spool_discard(&heading);
        if (!is_written)
            return false;
    }
    return spool_flush(&printer->spool, output->descriptor, is_urgent, error);
}

void printer_flush(struct printer *printer, bool is_urgent) {
    if (printer->output->failure.status == EXIT_DONE)
        flush(printer, is_urgent, &printer->output->failure);
}

void printer_take_over(struct printer *printer, struct printer *other) {
    printer_flush(printer, false);
    if (printer->output->failure.status == EXIT_DONE)
        spool_take_over(&printer->spool, &other->spool, printer->output->descriptor,
                        &printer->output->failure);
}

void printer_reset(struct printer *printer) {
    spool_discard(&printer->spool);
    printer->headed_columns = 0;
}

void printer_free(struct printer *printer) {
    spool_discard(&printer->spool);
    ARRAY_FREE(&printer->figures);
}
