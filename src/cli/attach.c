/* feedtop attach */
#include "cli.h"
#include "feedtop/term/terminal.h"

bool attachment_takes_option(const char *name, struct error *error) {
    return (name && slice_among(slice_of(name), "show sort trending")) ||
           error_at(error, (struct place){0},
                    "attached, only show, sort and trending can be set; the rest is in the "
                    "monitor's config");
}

int command_attach(struct invocation *invocation, struct error *error) {
    struct command_line *line = &invocation->line;
    if (line->operands.count != 1 || invocation->options.config.text ||
        invocation->options.alerts.count > 0) {
        error_at(error, (struct place){0},
                 "attach takes one store, and no config or rule, as in feedtop attach pumps.db");
        return -1;
    }
    ARRAY_EACH (flag, &line->flags)
        if (flag->table == FEED_TABLE && !attachment_takes_option(flag->option->name, error))
            return -1;
    invocation->attached.path = line->operands.items[0].text;
    if (!invocation_settle(invocation, error))
        return -1;
    return invocation->options.wants_snapshot || !terminal_is_available()
               ? print_snapshot(invocation, error)
               : show_dashboard(invocation, error);
}
