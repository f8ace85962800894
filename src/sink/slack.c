/* An incoming webhook of Slack's, which takes about one message a second. */
#include "feedtop/base/number.h"
#include "feedtop/base/utf8.h"
#include "web.h"

enum { LINES_SHOWN = 10, KEYS_SHOWN = 100, LINE_SIZE = 2000, KEY_SIZE = 100 };

/* With these three escaped, text can be neither a mention nor a link. */
static void add_escaped(struct buffer *out, struct slice text) {
    struct buffer visible = {0};
    utf8_add_visible(&visible, text);
    for (size_t i = 0; i < visible.size; i++) {
        char c = visible.data[i];
        if (is_one_of(c, "&<>"))
            buffer_add_string(out, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
        else
            buffer_add_char(out, c);
    }
    buffer_free(&visible);
}

static void slack_pack(struct packer *packer) {
    const char *body = packer->settings->body.text;
    static const char *const usual[2][2] = {
        {"[{severity}] {rule} {state}: {feed}: {message}",
         "[{severity}] {rule} {state}: {feed}: {message}\n{detail}"},
        {"[{severity}] {rule} {state}: {key}: {message}",
         "[{severity}] {rule} {state}: {key}: {message}\n{detail}"}};
    if (body || packer->event) {
        pack_template(packer,
                      body ? body : usual[packer->key.data != NULL][packer->event->detail != NULL],
                      add_escaped);
        return;
    }
    struct buffer text = {0};
    size_t start = packer->parcel.size;
    pack_printed(packer, &output_table);
    packer->parcel.size = start;
    add_escaped(&text, slice_first(buffer_slice(&packer->field), packer->field.size - 1));
    parcel_add_field(&packer->parcel, buffer_slice(&text));
    buffer_free(&text);
}

static enum net_outcome slack_send(struct sink *sink, struct parcel_list parcels,
                                   struct error *error) {
    struct buffer text = {0}, body = {0};
    if (parcels.count > 1) {
        incident_print_headline(parcels, &body);
        add_escaped(&text, buffer_slice(&body));
        buffer_add_char(&text, '\n');
        body.size = 0;
    }
    for (size_t i = 0; i < MIN(parcels.count, LINES_SHOWN); i++) {
        buffer_add_string(&text, i > 0 ? "\n" : "");
        buffer_add(&text, utf8_first(parcel_field(parcels.items[i], 0), LINE_SIZE));
    }
    for (size_t i = LINES_SHOWN; i < MIN(parcels.count, KEYS_SHOWN); i++) {
        buffer_add_string(&text, i == LINES_SHOWN ? "\nAlso " : ", ");
        add_escaped(&text, utf8_first(parcels.items[i]->key, KEY_SIZE));
    }
    if (parcels.count > KEYS_SHOWN)
        buffer_printf(&text, " and %s more", count_label(parcels.count - KEYS_SHOWN).text);
    buffer_add_string(&body, "{\"text\":");
    print_quoted(&body, buffer_slice(&text));
    buffer_add_string(&body, ",\"mrkdwn\":false,\"unfurl_links\":false,\"unfurl_media\":false}");
    buffer_free(&text);
    return web_post(sink, sink->settings.target.text, &body, error);
}

const struct sink_kind sink_slack = {
    .name = "slack",
    .keys = "body ca",
    .groups_storms = true,
    .least_interval = SECOND,
    .check = web_check,
    .pack = slack_pack,
    .send = slack_send,
    .close = web_close,
};
