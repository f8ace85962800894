/* Posts an alert or a row as the JSON that `run` prints, and a storm as one object that lists its
 * alerts. */
#include "web.h"

bool web_check(const struct sink_settings *settings, struct error *error) {
    return connection_check(&(struct connection_settings){.headers = settings->connection.headers},
                            error) &&
           net_check_url(settings->target, "https http", error);
}

enum net_outcome web_post(struct sink *sink, const char *url, struct buffer *body,
                          struct error *error) {
    enum net_outcome outcome = net_post_json(&sink->client, url, sink->settings.connection.headers,
                                             buffer_slice(body), error);
    buffer_free(body);
    return outcome;
}

void web_close(struct sink *sink) {
    net_client_close(&sink->client);
}

static void webhook_pack(struct packer *packer) {
    pack_printed(packer, &output_json);
}

static struct slice object_of(const struct parcel *parcel) {
    struct slice line = parcel_field(parcel, 0);
    return slice_cut(&line, '\n');
}

static enum net_outcome webhook_send(struct sink *sink, struct parcel_list parcels,
                                     struct error *error) {
    struct buffer body = {0};
    buffer_add(&body, object_of(parcels.items[0]));
    if (parcels.count > 1) {
        body.size--; /* the first alert's closing brace */
        struct buffer headline = {0};
        incident_print_headline(parcels, &headline);
        buffer_add_string(&body, ",\"incident\":");
        print_quoted(&body, buffer_slice(&headline));
        buffer_free(&headline);
        buffer_printf(&body, ",\"count\":%zu,\"alerts\":", parcels.count);
        ARRAY_EACH (parcel, &parcels)
            buffer_printf(&body, "%c%.*s", parcel == parcels.items ? '[' : ',',
                          SLICE_ARGS(object_of(*parcel)));
        buffer_add_string(&body, "]}");
    }
    return web_post(sink, sink->settings.target.text, &body, error);
}

const struct sink_kind sink_webhook = {
    .name = "webhook",
    .keys = "headers ca",
    .groups_storms = true,
    .check = web_check,
    .pack = webhook_pack,
    .send = webhook_send,
    .close = web_close,
};
