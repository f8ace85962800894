/* What the sinks that post JSON share. */
#pragma once

#include "sink.h"

bool web_check(const struct sink_settings *settings, struct error *error);
/* Frees `body`. */
enum net_outcome web_post(struct sink *sink, const char *url, struct buffer *body,
                          struct error *error);
void web_close(struct sink *sink);
