/* http(s):// is polled, or else read as it comes. An exporter's metrics are polled unasked. */
#include "feedtop/data/exposition.h"
#include "feedtop/net/fetch.h"
#include "polling.h"
#include "web_stream.h"

struct page {
    struct relay *relay;
    struct net_client client;
    const char *url;
    struct connection_settings connection;
    bool repeats;

    enum { UNSEEN, DOCUMENTS, BYTES, EVENTS } form;
    bool has_length;
    struct polling polling;
    struct web_stream stream;
    struct arena arena;
};

static void choose_form(struct page *page, struct net_reply reply, struct slice first_bytes) {
    struct letters *letters = &page->polling.letters;
    letters->are_samples |=
        letters->may_be_samples && (slice_contains_folded(reply.type, slice_of("version=0.0.4")) ||
                                    slice_contains_folded(reply.type, slice_of("openmetrics")));
    if (page->form != UNSEEN)
        return;
    page->form = slice_contains_folded(reply.type, slice_of("event-stream")) ? EVENTS
                 : letters_are_samples(letters, first_bytes)                 ? DOCUMENTS
                                                                             : BYTES;
}

static bool take(void *context, struct net_reply reply, struct slice bytes) {
    struct page *page = context;
    page->has_length = reply.has_length;
    if (bytes.size > 0)
        choose_form(page, reply, bytes);
    if (page->form == DOCUMENTS)
        return polling_take(&page->polling, bytes);
    relay_report_up(page->relay);
    if (page->form == EVENTS) {
        web_stream_take_events(&page->stream, bytes, &page->polling.letters);
        relay_send(page->relay, &page->polling.letters.lines);
    } else {
        web_stream_take(&page->stream, bytes);
        relay_send(page->relay, &page->stream.out);
    }
    return !relay_is_over(page->relay);
}

/* Returns whether to ask again. */
static bool conclude_stream(struct page *page, const char *fault) {
    bool is_document =
        page->form != EVENTS && (page->has_length || web_stream_is_whole(&page->stream));
    if (fault || (page->repeats && !is_document)) {
        relay_report_down(page->relay, fault ? fault : "the stream has ended");
        return relay_back_off(page->relay, page->client.retry_after);
    }
    if (page->form == BYTES)
        web_stream_finish(&page->stream);
    relay_send(page->relay, &page->stream.out);
    relay_report_up(page->relay);
    if (page->repeats)
        relay_remark(page->relay, "it has been read to its end; --poll 10s would read it again");
    return false;
}

static bool conclude_document(struct page *page, const char *fault) {
    polling_conclude(&page->polling, page->relay, fault);
    if (fault)
        return relay_back_off(page->relay, page->client.retry_after);
    return page->repeats && polling_wait(&page->polling, page->relay);
}

static void page_run(struct relay *relay, void *state) {
    struct page *page = state;
    struct error error;
    page->relay = relay;
    page->client = (struct net_client){relay_closed_flag(relay), page->connection.ca.text};
    for (bool goes_on = true; goes_on;) {
        polling_begin(&page->polling);
        web_stream_begin(&page->stream);
        bool is_whole = net_fetch(&page->client,
                                  (struct net_fetch){page->url, &page->connection, page, take,
                                                     buffer_string(&page->stream.last_id)},
                                  &error);
        goes_on = (page->form == DOCUMENTS ? conclude_document : conclude_stream)(
            page, is_whole ? NULL : error.message);
    }
    net_client_close(&page->client);
}

static void page_free(void *state) {
    struct page *page = state;
    polling_free(&page->polling);
    web_stream_free(&page->stream);
    arena_free(&page->arena);
    free(page);
}

static bool http_open(struct source *source, const char *rest, struct error *error) {
    const struct feed_settings *settings = source->plan.settings;
    if (!net_check_url(source->address, "http https", error) ||
        !connection_check(&settings->connection, error))
        return false;
    struct page *page = NEW(struct page);
    page->url = arena_printf(&page->arena, "%s", source->address.text);
    page->connection =
        connection_for(&settings->connection, address_split(page->url), &page->arena);
    page->repeats = source->is_endless = source->follows || settings->poll;
    page->form = settings->poll ? DOCUMENTS : UNSEEN;
    page->polling =
        (struct polling){settings->poll ? settings->poll : EXPOSITION_POLL, letters_for(settings)};
    source->prefers_arrival = settings->poll > 0;
    return relay_open(source,
                      (struct relay_work){page_run, page_free, page->repeats ? TIME_NEVER : 0},
                      page, error);
}

#define HTTP_KIND(its_scheme)                                                                      \
    {                                                                                              \
        .scheme = (its_scheme), .keys = "poll headers user password ca cert cert_key",             \
        .open = http_open, RELAY_MEMBERS                                                           \
    }

const struct source_kind source_http = HTTP_KIND("http://"), source_https = HTTP_KIND("https://");
