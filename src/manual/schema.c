/*
 * The config's JSON Schema, in draft 7, which editors know best. It checks keys and the form of
 * their values. What depends on the data, or on other entries, is left to feedtop check.
 */
#include "feedtop/sink/post.h"
#include "parts.h"

#include <json.h>

/* json-c takes single quotes too. Any scalar may be a ${VAR}, and YAML makes numbers of some text.
 */
static const char skeleton[] =
    "{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'feedtop config',"
    " 'definitions': {"
    "  'variable': {'type': 'string', 'pattern': '[$][{].+[}]'},"
    "  'scalar': {'type': ['string', 'number', 'boolean', 'null']},"
    "  'bool': {'anyOf': [{'type': 'boolean'}, {'enum': ['true', 'false', 'yes', 'no', 'on', "
    "'off']},"
    "                     {'$ref': '#/definitions/variable'}]},"
    "  'duration': {'anyOf': [{'type': 'string', 'pattern': '^(0|( *[0-9.]+ *[A-Za-z]+)+)$'},"
    "                         {'const': 0}, {'$ref': '#/definitions/variable'}]},"
    "  'window': {'anyOf': [{'type': 'string', 'pattern': '^(all$|(session +)?[0-9.]+ *[A-Za-z])'},"
    "                       {'$ref': '#/definitions/variable'}]},"
    "  'list_or_map': {'type': ['string', 'number', 'array', 'object'],"
    "                  'items': {'$ref': '#/definitions/scalar'},"
    "                  'additionalProperties': {'$ref': '#/definitions/scalar'}}}}";

/* The keys whose readers ask for more than their shape says. */
static const struct {
    const char *keys, *definition;
} special_keys[] = {
    {"poll within", "duration"}, {"window", "window"},      {"each", "bool"},
    {"join by", "list_or_map"},  {"inspect", "inspection"},
};

static json_object *object_with(const char *key, json_object *value) {
    json_object *object = json_object_new_object();
    json_object_object_add(object, key, value);
    return object;
}

static json_object *list_of(const char *words) {
    json_object *list = json_object_new_array();
    for (struct slice rest = slice_trim(slice_of(words)); rest.size > 0;) {
        struct slice word = slice_cut(&rest, ' ');
        json_object_array_add(list, json_object_new_string_len(word.data, (int)word.size));
    }
    return list;
}

static json_object *either(json_object *one, json_object *other) {
    json_object *both = json_object_new_array();
    json_object_array_add(both, one);
    json_object_array_add(both, other);
    return object_with("anyOf", both);
}

static json_object *reference(const char *definition, struct arena *arena) {
    return object_with("$ref",
                       json_object_new_string(arena_printf(arena, "#/definitions/%s", definition)));
}

static json_object *container(const char *types, const char *key, json_object *member) {
    json_object *schema = object_with("type", list_of(types));
    json_object_object_add(schema, key, member);
    return schema;
}

static const char *definition_for(const struct option *option) {
    TABLE_EACH (special, special_keys)
        if (slice_among(slice_of(option->name), special->keys))
            return special->definition;
    return option->read == option_read_bool       ? "bool"
           : option->read == option_read_duration ? "duration"
                                                  : NULL;
}

static json_object *value_of(const struct option *option, struct arena *arena) {
    if (definition_for(option))
        return reference(definition_for(option), arena);
    json_object *item = option->choices ? either(object_with("enum", list_of(option->choices)),
                                                 reference("variable", arena))
                                        : reference("scalar", arena);
    if (option->shape == OPTION_MAP || option->shape == OPTION_DEFINITIONS)
        return container("object", "additionalProperties", item);
    if (option->shape == OPTION_LIST || option->shape == OPTION_REPEATED)
        return either(item, container("array", "items", json_object_get(item)));
    return item;
}

/* Draft 7 ignores whatever stands beside a $ref. */
static json_object *described(json_object *schema, const char *description) {
    if (json_object_object_get(schema, "$ref")) {
        json_object *alone = json_object_new_array();
        json_object_array_add(alone, schema);
        schema = object_with("allOf", alone);
    }
    json_object_object_add(schema, "description", json_object_new_string(description));
    return schema;
}

typedef json_object *value_maker(const struct option *option, struct arena *arena);

static json_object *map_of(const struct option_table *table, value_maker *make,
                           struct arena *arena) {
    json_object *properties = json_object_new_object();
    OPTION_EACH (option, table)
        json_object_object_add(properties, option->name,
                               described(make(option, arena), option_description(option, arena)));
    json_object *schema = container("object", "properties", properties);
    json_object_object_add(schema, "additionalProperties", json_object_new_boolean(false));
    return schema;
}

/* A section maps names to entries, which are defined under its own name. Some may be left empty. */
static json_object *section_of(const struct option *section, struct arena *arena) {
    if (section->read == option_read_pairs)
        return value_of(section, arena);
    return container(strcmp(section->name, "feeds") == 0 ? "object" : "object null",
                     "additionalProperties", reference(section->name, arena));
}

/* A sink is of one kind, and has only the keys of that. */
static json_object *sink_schema(struct arena *arena) {
    json_object *schema = map_of(&sink_options, value_of, arena), *kinds = json_object_new_array();
    OPTION_EACH (option, &sink_options) {
        const char *keys = sink_keys_of_kind(option->name, arena);
        if (!keys)
            continue;
        json_object *kind = object_with("required", list_of(option->name));
        json_object_object_add(kind, "propertyNames", object_with("enum", list_of(keys)));
        json_object_array_add(kinds, kind);
    }
    json_object_object_add(schema, "anyOf", kinds);
    return schema;
}

static void write_schema(const struct manual *manual, struct arena *arena, struct buffer *out) {
    struct option_table table_keys = config_table_options(arena);
    json_object *root = json_tokener_parse(skeleton),
                *definitions = json_object_object_get(root, "definitions"),
                *top = map_of(&config_sections, section_of, arena),
                *off = json_tokener_parse("{'enum': [false, 'off', 'false', 'no']}");
    json_object_object_add(definitions, "feeds", map_of(&feed_options, value_of, arena));
    json_object_object_add(definitions, "tables", map_of(&table_keys, value_of, arena));
    json_object_object_add(definitions, "alerts",
                           either(map_of(&alert_options, value_of, arena), off));
    json_object_object_add(definitions, "inspection", map_of(&inspection_options, value_of, arena));
    json_object_object_add(definitions, "sinks", sink_schema(arena));
    json_object_object_foreach (top, key, value)
        json_object_object_add(root, key, json_object_get(value));
    buffer_printf(out, "%s\n",
                  json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
                                                           JSON_C_TO_STRING_SPACED |
                                                           JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(top);
    json_object_put(root);
}

const struct manual_form form_schema = {"schema", write_schema};
