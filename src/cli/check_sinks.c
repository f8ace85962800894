/* The sinks' part of feedtop check. */
#include "check.h"
#include "feedtop/base/utf8.h"
#include "feedtop/sink/post.h"

static bool has_token_in_path(const char *address) {
    enum { SHORTEST_TOKEN = 16 };
    for (struct slice rest = address_split(address).path; rest.size > 0;)
        if (slice_cut(&rest, '/').size >= SHORTEST_TOKEN)
            return true;
    return false;
}

/* A webhook's path or query is its password, as often as not. */
static bool is_secret(const struct node *node, const char *key) {
    if (check_is_secret(key, node->key) || slice_among(slice_of(key), "slack"))
        return !node->written;
    const char *address = strstr(node->text, "://");
    return !node->written && slice_among(slice_of(key), "smtp webhook alertmanager") && address &&
           (strpbrk(address, "@?") || has_token_in_path(node->text));
}

static void add_value(struct buffer *out, const struct sink_entry *sink, const struct node *node,
                      const char *key, struct arena *arena, bool keeps_secrets) {
    const char *text = node->written ? node->written : node->text;
    bool is_path = slice_among(slice_of(key), "file sqlite ca cert cert_key") ||
                   (strcmp(key, "exec") == 0 && strchr(node->text, '/'));
    if (is_secret(node, key) && !keeps_secrets) {
        text = check_variable_for(sink->node->key, node->key ? node->key : key, arena);
    } else if (slice_among(slice_of(key), "mqtt kafka") && !keeps_secrets) {
        text = check_hidden_address(node_word(node), arena);
    } else if (is_path && node->text[0] != '/') {
        text = check_absolute_path(arena_printf(arena, "%s%s", sink->folder, text), arena);
    }
    check_add_scalar(out, text);
}

static void add_node(struct buffer *out, const struct sink_entry *sink, const struct node *node,
                     struct arena *arena, bool keeps_secrets) {
    if (node->kind == NODE_SCALAR) {
        add_value(out, sink, node, node->key, arena, keeps_secrets);
        return;
    }
    buffer_add_char(out, node->kind == NODE_LIST ? '[' : '{');
    for (const struct node *child = node->first_child; child; child = child->next) {
        if (child->key)
            check_add_scalar(out, child->key);
        buffer_add_string(out, child->key ? ": " : "");
        bool is_argument = strcmp(node->key, "exec") == 0 && child != node->first_child;
        add_value(out, sink, child, is_argument ? "" : node->key, arena, keeps_secrets);
        buffer_add_string(out, child->next ? ", " : "");
    }
    buffer_add_char(out, node->kind == NODE_LIST ? ']' : '}');
}

void check_add_sinks(struct buffer *out, struct settings *settings, bool keeps_secrets) {
    buffer_add_string(out, settings->sinks.count ? "\nsinks:\n" : "");
    ARRAY_EACH (sink, &settings->sinks) {
        buffer_add_string(out, "  ");
        check_add_scalar(out, sink->node->key);
        buffer_add_string(out, ":\n");
        for (const struct node *entry = sink->node->first_child; entry; entry = entry->next) {
            buffer_printf(out, "    %s: ", entry->key);
            add_node(out, sink, entry, &settings->arena, keeps_secrets);
            buffer_add_char(out, '\n');
        }
    }
}

bool check_test_sinks(const struct settings *settings, struct error *error) {
    struct post *post = post_new(settings, NULL, error);
    if (!post)
        return false;
    size_t failures = 0;
    for (size_t i = 0; i < post_sink_count(post); i++) {
        bool is_sent = post_test(post, i, error);
        failures += !is_sent;
        struct buffer line = {0};
        buffer_printf(&line, "sink %s: %s", post_status(post, i).name,
                      !is_sent                   ? error->message
                      : post_is_archive(post, i) ? "the file can be written"
                                                 : "the test message was delivered");
        print_remark(settings, buffer_string(&line));
        buffer_free(&line);
    }
    post_free(post);
    if (settings->sinks.count == 0)
        return error_at(error, (struct place){.origin = "--notify"},
                        "there is no sink to test; name a config with sinks: by -c");
    return failures == 0 ||
           error_set(error, "%zu of %zu sinks failed the test", failures, settings->sinks.count);
}
