/* libyaml's events to nodes. The event API is the one on which depth can be limited. */
#include "yaml_tree.h"

#include "feedtop/data/schema.h"

#include <yaml.h>

struct anchored {
    const struct node *node;
    size_t size; /* with its aliases written out */
};

struct loader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct slice text;
    const char *origin;
    struct names anchors;
    ARRAY(struct anchored) anchored;
    size_t aliased; /* the bytes that all the aliases so far stand for */
    struct secrets *secrets;
    struct arena *arena;
    struct error *error;
};

static struct place place_of(const struct loader *loader, yaml_mark_t mark) {
    return (struct place){loader->origin, (int)mark.line + 1, (int)mark.column + 1};
}

static const char *advice_for(const char *problem) {
    static const struct {
        const char *problem, *advice;
    } advice[] = {
        {"tab character", "; indent with spaces"},
        {"cannot start any token",
         "; indent with spaces, and put a value that starts with %, @ or ` in quotes"},
        {"unknown escape", "; use single quotes around text with backslashes"},
        {"mapping values are not allowed",
         "; check the indentation, and put a value that holds \": \" in quotes"},
        {"UTF-8", "; save the file as UTF-8"},
    };
    TABLE_EACH (entry, advice)
        if (strstr(problem, entry->problem))
            return entry->advice;
    return "; check the indentation, and put a value with any of { } [ ] * ! > \" in single quotes";
}

static bool next_event(struct loader *loader) {
    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    const yaml_parser_t *parser = &loader->parser;
    struct place place = place_of(loader, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR)
        place.line = (int)slice_count(slice_first(loader->text, parser->problem_offset), '\n') + 1;
    return error_at(loader->error, place, "%s%s", parser->problem, advice_for(parser->problem));
}

static bool expand(struct loader *loader, struct node *node, const char *text) {
    struct buffer expanded = {0};
    if (strstr(text, "${"))
        node->written = slice_copy(loader->arena, slice_of(text)).data;
    for (const char *start, *end; (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        if (start > text && start[-1] == '$') { /* $${ stands for ${ */
            buffer_add(&expanded, slice_between(text, start));
            buffer_add_char(&expanded, *(end = start + 1));
            continue;
        }
        const char *name = slice_copy(loader->arena, slice_between(start + 2, end)).data,
                   *value = getenv(name);
        if (!value) {
            buffer_free(&expanded);
            return error_at(loader->error, node->place, "the environment variable %s is not set",
                            name);
        }
        buffer_add(&expanded, slice_between(text, start));
        buffer_add_string(&expanded, value);
        secrets_add(loader->secrets, name, value);
    }
    buffer_add_string(&expanded, text);
    node->text = buffer_finish(&expanded, loader->arena);
    return true;
}

static struct node *read_node(struct loader *loader, int depth);

static struct node *copy_of(struct loader *loader, const struct node *node) {
    struct node *copy = ARENA_NEW(loader->arena, struct node, 1);
    *copy = *node;
    copy->next = NULL;
    return copy;
}

static bool add_key(struct names *keys, const char *key) {
    size_t known = names_count(keys);
    names_add(keys, text_of(slice_of(key)));
    return names_count(keys) > known;
}

/* "<<" brings in the keys of another map that this one does not set itself. */
static bool merge(struct loader *loader, const struct node *from, struct names *keys,
                  struct node ***tail) {
    if (from->kind == NODE_SCALAR)
        return error_at(loader->error, from->place, "<< takes a map, as in <<: *defaults");
    for (const struct node *child = from->first_child; child; child = child->next) {
        if (from->kind == NODE_LIST && child->kind != NODE_MAP)
            return error_at(loader->error, from->place, "this merges something that is not a map");
        if (from->kind == NODE_LIST && !merge(loader, child, keys, tail))
            return false;
        if (from->kind == NODE_MAP && add_key(keys, child->key)) {
            **tail = copy_of(loader, child);
            *tail = &(**tail)->next;
        }
    }
    return true;
}

static struct node *read_entry(struct loader *loader, struct names *keys, int depth) {
    struct node *key = read_node(loader, depth);
    if (!key)
        return NULL;
    if (key->kind != NODE_SCALAR || !add_key(keys, key->text)) {
        error_at(loader->error, key->place,
                 key->text ? "\"%s\" is given twice; keep one" : "a key must be plain text%s",
                 key->text ? key->text : "");
        return NULL;
    }
    struct node *value = next_event(loader) ? read_node(loader, depth) : NULL;
    if (value) {
        value->key = key->text;
        value->key_place = key->place;
    }
    return value;
}

static bool read_children(struct loader *loader, struct node *parent, int depth) {
    struct names keys = {0};
    struct node **tail = &parent->first_child;
    const struct node *merged = NULL;
    bool is_read;
    while ((is_read = next_event(loader)) && loader->event.type != YAML_MAPPING_END_EVENT &&
           loader->event.type != YAML_SEQUENCE_END_EVENT) {
        struct node *child =
            parent->kind == NODE_MAP ? read_entry(loader, &keys, depth) : read_node(loader, depth);
        if (!(is_read = child))
            break;
        if (child->key && strcmp(child->key, "<<") == 0) {
            merged = child;
        } else {
            *tail = child;
            tail = &child->next;
        }
    }
    is_read = is_read && (!merged || merge(loader, merged, &keys, &tail));
    names_free(&keys);
    return is_read;
}

static struct node *read_alias(struct loader *loader, struct place place) {
    const char *name = (const char *)loader->event.data.alias.anchor;
    uint32_t id = names_find(&loader->anchors, text_of(slice_of(name)));
    if (id == NO_ID) {
        error_at(loader->error, place,
                 "no anchor &%s comes before this; put a value that starts with * in quotes", name);
        return NULL;
    }
    loader->aliased += loader->anchored.items[id].size;
    if (loader->text.size + loader->aliased > CONFIG_LIMIT) {
        error_at(loader->error, place,
                 "a config may be at most 1 MiB, with its aliases written out");
        return NULL;
    }
    struct node *copy = copy_of(loader, loader->anchored.items[id].node);
    copy->key = NULL;
    return copy;
}

static struct node *read_node(struct loader *loader, int depth) {
    const yaml_event_t *event = &loader->event;
    struct node *node = ARENA_NEW(loader->arena, struct node, 1);
    node->place = place_of(loader, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(loader, node->place);
    node->kind = event->type == YAML_SCALAR_EVENT           ? NODE_SCALAR
                 : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                            : NODE_MAP;
    const yaml_char_t *anchor = node->kind == NODE_SCALAR ? event->data.scalar.anchor
                                : node->kind == NODE_LIST ? event->data.sequence_start.anchor
                                                          : event->data.mapping_start.anchor;
    struct slice anchor_name =
        anchor ? slice_copy(loader->arena, slice_of((const char *)anchor)) : (struct slice){0};
    size_t start = event->start_mark.index + loader->aliased;
    bool is_read;
    if (node->kind != NODE_SCALAR) {
        is_read = depth < NESTING_LIMIT
                      ? read_children(loader, node, depth + 1)
                      : error_at(loader->error, node->place,
                                 "the config is nested more than %d deep", NESTING_LIMIT);
    } else if (event->data.scalar.tag && event->data.scalar.tag[0] == '!') {
        is_read = error_at(loader->error, node->place, "put a value that starts with ! in quotes");
    } else {
        node->place.column += event->data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
                              event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
        is_read = expand(loader, node, (const char *)event->data.scalar.value);
    }
    if (is_read && anchor) { /* only now, so that an alias cannot form a cycle */
        uint32_t id = names_add(&loader->anchors, text_of(anchor_name));
        ARRAY_RESIZE(&loader->anchored, loader->anchors.by_id.count);
        loader->anchored.items[id] =
            (struct anchored){node, event->end_mark.index + loader->aliased - start};
    }
    return is_read ? node : NULL;
}

static const struct node *read_document(struct loader *loader) {
    do {
        if (!next_event(loader))
            return NULL;
    } while (loader->event.type == YAML_STREAM_START_EVENT ||
             loader->event.type == YAML_DOCUMENT_START_EVENT);
    if (loader->event.type == YAML_STREAM_END_EVENT) {
        error_at(loader->error, (struct place){loader->origin, 1, 1},
                 "the config is empty; it needs feeds: or alerts:");
        return NULL;
    }
    const struct node *root = read_node(loader, 0);
    for (int ends = 0; root && ends < 2; ends++)
        if (!next_event(loader))
            return NULL;
    if (root && loader->event.type != YAML_STREAM_END_EVENT) {
        error_at(loader->error, place_of(loader, loader->event.start_mark),
                 "a config is one YAML document; remove this ---");
        return NULL;
    }
    return root;
}

const struct node *yaml_read(struct slice text, const char *origin, struct secrets *secrets,
                             struct arena *arena, struct error *error) {
    struct loader loader = {
        .text = text, .origin = origin, .secrets = secrets, .arena = arena, .error = error};
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text.data, text.size);
    const struct node *root = read_document(&loader);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    names_free(&loader.anchors);
    ARRAY_FREE(&loader.anchored);
    return root;
}
