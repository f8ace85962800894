/* What the parts of feedtop check share. */
#pragma once

#include "cli.h"

/* In quotes, where YAML would read it as anything else. */
void check_add_scalar(struct buffer *out, const char *text);
/* These write a key of a feed, a table or an alert, unless it has no value. */
void check_add_entry(struct buffer *out, const char *key, const char *value);
void check_add_list(struct buffer *out, const char *key, struct words list);
void check_add_pairs(struct buffer *out, const char *key, struct words pairs);
/* A config's paths count from its own folder, which is not known yet. */
const char *check_absolute_path(const char *path, struct arena *arena);

const char *check_absolute_source(struct word source, struct arena *arena);
/* Whether a key's value, or that of an entry in its map, is not to be printed. */
bool check_is_secret(const char *key, const char *entry);
/* These two give what is printed in place of a secret, and tell the user. */
const char *check_variable_for(const char *owner, const char *name, struct arena *arena);
const char *check_hidden_address(struct word address, struct arena *arena);
void check_add_sources(struct buffer *out, const struct feed_settings *feed, bool keeps_secrets,
                       struct arena *arena);

/* All that was given or inferred. The engine is not running. What is to be printed keeps no
 * secrets. */
void check_add_config(struct buffer *out, struct settings *settings, const struct engine *engine,
                      bool keeps_secrets);
void check_add_graph(struct buffer *out, const struct settings *settings);
void check_add_references(struct buffer *out, struct settings *settings, bool keeps_secrets);
void check_add_inspection(struct buffer *out, const struct inspection_settings *inspect,
                          bool keeps_secrets, struct arena *arena);
void check_add_sinks(struct buffer *out, struct settings *settings, bool keeps_secrets);
bool check_test_sinks(const struct settings *settings, struct error *error);
