#include "feedtop/config/config.h"

struct parse {
    struct command_line *line;
    const struct option_table *const *tables;
    size_t table_count;
    struct arena *arena;
    struct error *error;
};

const char *flag_name(const struct option *option, struct arena *arena) {
    char *name = arena_printf(arena, "--%s", option->name);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

static bool find_flag(const struct parse *parse, const char *written, struct flag *flag) {
    struct hint hint = {.wrong = written};
    for (flag->table = 0; flag->table < parse->table_count; flag->table++) {
        const struct option_table *table = parse->tables[flag->table];
        for (flag->option = table->options; flag->option < table->options + table->count;
             flag->option++) {
            const char *name = flag_name(flag->option, parse->arena);
            if (option_is_flag(flag->option) &&
                (strcmp(written, name) == 0 ||
                 (written[1] == flag->option->letter && !written[2]))) {
                buffer_free(&hint.choices);
                return true;
            }
            if (option_is_flag(flag->option))
                hint_offer(&hint, name);
        }
    }
    buffer_free(&hint.choices);
    error_at(parse->error, (struct place){0}, "unknown option %s%s", written,
             hint.nearest ? "" : "; see feedtop --help");
    error_add_hint(parse->error, &hint);
    return false;
}

static struct node *add_child(const struct parse *parse, struct node *parent, struct slice text) {
    struct node **tail = &parent->first_child;
    while (*tail)
        tail = &(*tail)->next;
    *tail = ARENA_NEW(parse->arena, struct node, 1);
    **tail = (struct node){.place = parent->place,
                           .key_place = parent->place,
                           .text = slice_copy(parse->arena, text).data};
    return *tail;
}

/* Commas split a list, except inside double quotes or brackets, where column names have them. */
static void add_items(const struct parse *parse, struct node *list, const char *text) {
    struct buffer item = {0};
    bool is_quoted = false;
    for (int depth = 0;; text++) {
        if (!*text || (*text == ',' && !is_quoted && depth <= 0)) {
            add_child(parse, list, slice_trim(buffer_slice(&item)));
            item.size = 0;
        } else if (*text == '"') {
            is_quoted = !is_quoted;
        } else {
            depth += is_one_of(*text, "([") - is_one_of(*text, ")]");
            buffer_add_char(&item, *text);
        }
        if (!*text)
            break;
    }
    buffer_free(&item);
}

static bool add_value(const struct parse *parse, struct flag flag, const char *value) {
    static const enum node_kind kinds[] = {NODE_SCALAR, NODE_SCALAR, NODE_LIST, NODE_MAP,
                                           NODE_LIST,   NODE_MAP,    NODE_LIST};
    ARRAY_EACH (earlier, &parse->line->flags)
        if (earlier->option == flag.option)
            flag.node = earlier->node;
    if (!flag.node) {
        flag.node = ARENA_NEW(parse->arena, struct node, 1);
        *flag.node = (struct node){.kind = kinds[flag.option->shape],
                                   .place.origin = flag_name(flag.option, parse->arena)};
        *ARRAY_PUSH(&parse->line->flags) = flag;
    }
    const char *equals =
        flag.option->shape == OPTION_DEFINITIONS ? strchr(value, '=') : strrchr(value, '=');
    if (flag.node->kind == NODE_SCALAR)
        flag.node->text = value;
    else if (flag.option->shape == OPTION_LIST)
        add_items(parse, flag.node, value);
    else if (flag.option->shape == OPTION_REPEATED || flag.option->shape == OPTION_PAIR)
        add_child(parse, flag.node, slice_of(value));
    else if (equals)
        add_child(parse, flag.node, slice_of(equals + 1))->key =
            slice_copy(parse->arena, slice_trim(slice_between(value, equals))).data;
    else
        return error_at(parse->error, flag.node->place, "expected %s, not \"%s\"",
                        flag.option->placeholder, value);
    return true;
}

bool command_line_parse(struct command_line *line, char **arguments,
                        const struct option_table *const *tables, size_t table_count,
                        struct arena *arena, struct error *error) {
    struct parse parse = {line, tables, table_count, arena, error};
    for (bool takes_flags = true; *arguments; arguments++) {
        const char *argument = *arguments;
        if (takes_flags && strcmp(argument, "--") == 0) {
            takes_flags = false;
            continue;
        }
        if (!takes_flags || argument[0] != '-' || !argument[1]) {
            *ARRAY_PUSH(&line->operands) = (struct word){.text = argument};
            continue;
        }
        const char *equals = strchr(argument, '=');
        const char *name =
            equals ? slice_copy(arena, slice_between(argument, equals)).data : argument;
        struct flag flag = {0};
        if (!find_flag(&parse, name, &flag))
            return false;
        const char *value = equals                                ? equals + 1
                            : flag.option->shape == OPTION_SWITCH ? "true"
                                                                  : *++arguments;
        const char *second = value && flag.option->shape == OPTION_PAIR ? *++arguments : value;
        if (!second)
            return error_at(error, (struct place){0}, "%s needs a value: %s %s", name, name,
                            flag.option->placeholder);
        if (!add_value(&parse, flag, value) ||
            (flag.option->shape == OPTION_PAIR && !add_value(&parse, flag, second)))
            return false;
    }
    return true;
}

bool command_line_apply(const struct command_line *line, size_t table, void *target,
                        struct arena *arena, struct error *error) {
    ARRAY_EACH (flag, &line->flags)
        if (flag->table == table &&
            !flag->option->read(flag->node, (char *)target + flag->option->offset, arena, error))
            return false;
    return true;
}

void command_line_free(struct command_line *line) {
    ARRAY_FREE(&line->flags);
    ARRAY_FREE(&line->operands);
}
