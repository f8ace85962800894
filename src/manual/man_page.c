/* feedtop(1), in the man macros. */
#include "feedtop/sink/post.h"
#include "feedtop/ui/ui.h"
#include "parts.h"

#include <time.h>

enum { SOURCE_WIDTH = 78 };

struct page {
    const struct manual *manual;
    struct arena *arena;
    struct buffer *out;
};

/* Quotes and dashes stay as they are typed, so that what is copied from the page works. */
static const char *escaped(const struct page *page, const char *text) {
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    struct buffer safe = {0};
    buffer_add_string(&safe, *text == '.' ? "\\&" : "");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < COUNT_OF(escapes) && escapes[*at])
            buffer_add_string(&safe, escapes[*at]);
        else
            buffer_add_char(&safe, (char)*at);
    return buffer_finish(&safe, page->arena);
}

static void add_prose(const struct page *page, const char *text) {
    size_t column = 0;
    for (struct slice rest = slice_of(text); rest.size > 0;) {
        const char *word = escaped(page, slice_copy(page->arena, slice_cut(&rest, ' ')).data);
        bool fits = column + strlen(word) < SOURCE_WIDTH;
        buffer_printf(page->out, "%s%s", column == 0 ? "" : fits ? " " : "\n", word);
        column = (fits ? column : 0) + strlen(word) + 1;
    }
    buffer_add_char(page->out, '\n');
}

static void add_section(const struct page *page, const char *title, const char *text) {
    buffer_printf(page->out, ".SH \"%s\"\n", title);
    if (text)
        add_prose(page, text);
}

static void add_term(const struct page *page, const char *term, const char *text) {
    buffer_printf(page->out, ".TP\n\\fB%s\\fR\n", escaped(page, term));
    add_prose(page, text);
}

static void add_notes(const struct page *page, const char *title, const struct term_note *notes) {
    add_section(page, title, NULL);
    for (; notes->term; notes++)
        add_term(page, notes->term, notes->text);
}

/* SOURCE_DATE_EPOCH makes a package's build repeatable. */
static void add_head(const struct page *page) {
    const char *given = getenv("SOURCE_DATE_EPOCH");
    time_t now = given ? (time_t)strtoll(given, NULL, 10) : time(NULL);
    struct tm parts = {0};
    char date[32];
    gmtime_r(&now, &parts);
    strftime(date, sizeof date, "%Y-%m-%d", &parts);
    buffer_printf(page->out, ".TH FEEDTOP 1 %s \"feedtop %s\" \"User Commands\"\n.nh\n.ad l\n",
                  date, page->manual->version);
    add_section(page, "NAME", "feedtop - top for data feeds");
    add_section(page, "SYNOPSIS", NULL);
    buffer_add_string(page->out, ".nf\n");
    COMMAND_EACH (command, page->manual)
        buffer_printf(page->out, "%s\n", escaped(page, command_synopsis(command, page->arena)));
    buffer_add_string(page->out, ".fi\n");
    add_section(page, "DESCRIPTION",
                "Point feedtop at a file, a pipe or a broker. It works out the format, the time "
                "column and the device column, then shows every device's windowed profile live, "
                "worst first, with alerts. The same pipeline runs without a screen.");
}

static void add_commands(const struct page *page) {
    add_section(page, "COMMANDS", NULL);
    COMMAND_EACH (command, page->manual) {
        buffer_printf(page->out, ".SS %s\n", escaped(page, command_synopsis(command, page->arena)));
        add_prose(page, command->description);
        buffer_add_string(page->out, ".PP\n.RS 4\n.nf\n");
        EXAMPLE_EACH (example, command)
            buffer_printf(page->out, "# %s\n\\fB%s\\fR\n", escaped(page, example->purpose),
                          escaped(page, example->line));
        buffer_add_string(page->out, ".fi\n.RE\n");
    }
}

static void add_flags(const struct page *page, const struct option_table *table) {
    OPTION_EACH (option, table)
        if (option_is_flag(option))
            add_term(page, flag_usage(option, page->arena),
                     option_description(option, page->arena));
}

/* Those that are flags have been listed. */
static void add_keys(const struct page *page, const char *title, const struct option_table *table) {
    buffer_printf(page->out, ".SS %s\n", escaped(page, title));
    OPTION_EACH (option, table)
        if (!option_is_flag(option))
            add_term(page, option->name, option_description(option, page->arena));
}

static void add_config(const struct page *page) {
    add_section(page, "CONFIG",
                "A config is YAML, and feedtop check writes one. Its paths count from its own "
                "folder, and ${VAR} reads the environment.");
    add_keys(page, "Sections", &config_sections);
    add_keys(page, "Keys of a feed, besides the feed options with _ for -", &feed_options);
    add_keys(page, "Keys of a table, besides a feed's for reading", &table_options);
    add_keys(page, "Keys of an alert", &alert_options);
    add_keys(page, "Keys of an alert's inspect", &inspection_options);
    add_keys(page, "Keys of a sink", &sink_options);
}

static void write_page(const struct manual *manual, struct arena *arena, struct buffer *out) {
    const struct page page = {manual, arena, out};
    add_head(&page);
    add_commands(&page);
    add_notes(&page, "SOURCES", source_notes);
    add_section(&page, "OPTIONS", NULL);
    add_flags(&page, manual->flags);
    add_section(&page, "FEED OPTIONS", arena_printf(arena, "%s.", feed_flags_note));
    add_flags(&page, &feed_options);
    add_section(&page, "DASHBOARD KEYS", NULL);
    const char *keys, *help;
    for (size_t i = 0; action_help(i, &keys, &help); i++)
        add_term(&page, keys, help);
    add_config(&page);
    add_notes(&page, "ENVIRONMENT", environment_notes);
    add_notes(&page, "EXIT STATUS", exit_notes);
    add_section(&page, "SEE ALSO",
                "The guides, the reference of expressions and an example config are installed in "
                "share/doc/feedtop, under the same prefix as the program.");
}

const struct manual_form form_man = {"man", write_page};
