/*
 * Carries comments over from one YAML text to another. libyaml drops them, but tells where each
 * value ends, and a # after that starts one. Each goes with a key, known by its path from the root.
 */
#include "feedtop/base/utf8.h"
#include "feedtop/config/config.h"
#include "feedtop/data/schema.h"

#include <yaml.h>

struct line {
    struct slice text;
    size_t value_end;            /* in characters; SIZE_MAX where a value runs on */
    const char *path;            /* of its first key, or NULL */
    struct buffer above, beside; /* the comments that it is given */
};

struct outline {
    ARRAY(struct line) lines; /* with an empty one for the end */
    struct names paths;
    ARRAY(size_t) line_by_path;
    struct arena arena;
};

struct level {
    const char *path, *key; /* the second while its value is being read */
    bool is_map;
};

static struct line *line_at(struct outline *outline, size_t index) {
    return &outline->lines.items[MIN(index, outline->lines.count - 1)];
}

/* The line of a block's | or > may end in a comment. */
static void mark_value(struct outline *outline, const yaml_event_t *event) {
    bool is_block = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
    line_at(outline, event->start_mark.line)->value_end = event->start_mark.column;
    for (size_t i = event->start_mark.line + is_block; i < event->end_mark.line; i++)
        line_at(outline, i)->value_end = SIZE_MAX;
    line_at(outline, event->end_mark.line)->value_end = event->end_mark.column;
}

static void mark_key(struct outline *outline, struct level *map, const yaml_event_t *event) {
    struct line *line = line_at(outline, event->start_mark.line);
    map->key = arena_printf(
        &outline->arena, "%s\n%s", map->path,
        event->type == YAML_SCALAR_EVENT ? (const char *)event->data.scalar.value : "");
    line->path = line->path ? line->path : map->key;
    if (names_add(&outline->paths, text_of(slice_of(map->key))) == outline->line_by_path.count)
        *ARRAY_PUSH(&outline->line_by_path) = event->start_mark.line;
}

static void read_events(struct outline *outline, yaml_parser_t *parser) {
    struct level levels[NESTING_LIMIT + 2] = {{""}}, *level = levels;
    for (yaml_event_t event; level <= levels + NESTING_LIMIT && yaml_parser_parse(parser, &event) &&
                             event.type != YAML_NO_EVENT;
         yaml_event_delete(&event)) {
        bool is_leaf = event.type == YAML_SCALAR_EVENT || event.type == YAML_ALIAS_EVENT;
        if (event.type == YAML_SCALAR_EVENT)
            mark_value(outline, &event);
        if (event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT) {
            level[1] = (struct level){level->key ? level->key : level->path,
                                      .is_map = event.type == YAML_MAPPING_START_EVENT};
            level->key = NULL;
            level++;
        } else if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) {
            level -= level > levels;
        } else if (is_leaf && level->is_map && !level->key) {
            mark_key(outline, level, &event);
        } else {
            level->key = NULL;
        }
    }
}

static void outline_read(struct outline *outline, struct slice text) {
    yaml_parser_t parser;
    slice_take(&text, BYTE_ORDER_MARK);
    for (struct slice rest = text; rest.size > 0;)
        ARRAY_PUSH(&outline->lines)->text = slice_cut(&rest, '\n');
    ARRAY_PUSH(&outline->lines)->text = slice_of("");
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    read_events(outline, &parser);
    yaml_parser_delete(&parser);
}

static void outline_free(struct outline *outline) {
    ARRAY_EACH (line, &outline->lines) {
        buffer_free(&line->above);
        buffer_free(&line->beside);
    }
    ARRAY_FREE(&outline->lines);
    ARRAY_FREE(&outline->line_by_path);
    names_free(&outline->paths);
    arena_free(&outline->arena);
}

static struct slice comment_of(const struct line *line) {
    struct slice rest = line->text;
    for (size_t column = 0; rest.size > 0 && (column < line->value_end || rest.data[0] != '#');
         column++)
        utf8_take(&rest);
    return slice_trim(rest);
}

/* A key that is gone leaves its comments with the nearest one that held it, or else at the end. */
static struct line *line_for(struct outline *outline, const char *path) {
    for (struct slice rest = slice_of(path ? path : ""); rest.size > 0;
         rest.size = slice_whole_lines(rest).size - 1) {
        uint32_t id = names_find(&outline->paths, text_of(rest));
        if (id != NO_ID)
            return line_at(outline, outline->line_by_path.items[id]);
    }
    return &ARRAY_LAST(&outline->lines);
}

/* One on a line of its own is about the next key, and any other about the last. */
static void move_comment(const struct outline *from, const struct line *line, struct outline *to) {
    struct slice comment = comment_of(line);
    bool is_alone = slice_trim(line->text).size == comment.size;
    const struct line *owner = line;
    while (!owner->path && owner != (is_alone ? &ARRAY_LAST(&from->lines) : from->lines.items))
        owner += is_alone ? 1 : -1;
    struct line *home = line_for(to, owner->path);
    if (!is_alone && home->path && owner->path && strcmp(home->path, owner->path) == 0)
        buffer_printf(&home->beside, "  %.*s", SLICE_ARGS(comment));
    else
        buffer_printf(&home->above, "%.*s%.*s\n", (int)strspn(home->text.data, " "),
                      home->text.data, SLICE_ARGS(comment));
}

void config_add_with_comments(struct buffer *out, struct slice config, struct slice commented) {
    struct outline from = {0}, to = {0};
    struct names own = {0}; /* the comments that the config comes with, which would pile up */
    outline_read(&from, commented);
    outline_read(&to, config);
    names_add(&own, text_of(slice_of("")));
    ARRAY_EACH (line, &to.lines)
        names_add(&own, text_of(comment_of(line)));
    ARRAY_EACH (line, &from.lines)
        if (names_find(&own, text_of(comment_of(line))) == NO_ID)
            move_comment(&from, line, &to);
    ARRAY_EACH (line, &to.lines) {
        buffer_add(out, buffer_slice(&line->above));
        if (line != &ARRAY_LAST(&to.lines))
            buffer_printf(out, "%.*s%s\n", SLICE_ARGS(line->text), buffer_string(&line->beside));
    }
    names_free(&own);
    outline_free(&from);
    outline_free(&to);
}
