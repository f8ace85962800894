/* A plain-text mail for each alert, storm or row. */
#include "feedtop/base/number.h"
#include "feedtop/base/random.h"
#include "feedtop/base/utf8.h"
#include "sink.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    SUBJECT_SIZE = 200,
    ENCODED_WORD_SIZE = 48,
    ENCODED_LINE_SIZE = 72,
    LONGEST_PLAIN_LINE = 900,
    BODIES_SHOWN = 50,
    KEYS_SHOWN = 5000,
    /* For a recipient who is put off while others have the mail, and wait for the next. */
    MOST_ATTEMPTS_FOR_SOME = 8
};

/* How far one mail has got. */
struct mailing {
    uint64_t serial;
    ARRAY(struct word) waiting; /* recipients */
    unsigned attempts_for_some;
    struct error refusal; /* of any recipient */
    struct arena arena;
};

#define FACTS                                                                                      \
    "\n\nRule:     {rule}\nState:    {state}\nSeverity: {severity}\nFeed:     {feed}\nDevice:   "  \
    "{key}\nTime:     {time}\n"

/* "Ops <ops@example.org>" gives the part in brackets. */
static struct slice mailbox_of(const char *address) {
    struct slice rest = slice_of(address);
    if (!strchr(address, '<'))
        return slice_trim(rest);
    slice_cut(&rest, '<');
    return slice_cut(&rest, '>');
}

static bool check_address(struct word address, struct error *error) {
    struct slice mailbox = mailbox_of(address.text);
    bool is_fine =
        slice_count(mailbox, '@') == 1 &&
        slice_count(mailbox, ' ') + slice_count(mailbox, ',') + slice_count(mailbox, '{') == 0 &&
        !strpbrk(address.text, "\r\n");
    return is_fine ||
           error_at(
               error, address.place,
               "expected one mail address, such as oncall@example.org; write several as a list");
}

static bool smtp_check(const struct sink_settings *settings, struct error *error) {
    if (!settings->from.text || settings->to.count == 0)
        return error_at(error, settings->place, "sink \"%s\" needs from and to", settings->name);
    if (!settings->connection.user.text != !settings->connection.password.text)
        return error_at(error, settings->place, "a login needs both user and password");
    ARRAY_EACH (to, &settings->to)
        if (!check_address(*to, error))
            return false;
    return check_address(settings->from, error) &&
           net_check_url(settings->target, "smtp smtps", error);
}

static void smtp_pack(struct packer *packer) {
    const struct sink_settings *settings = packer->settings;
    pack_template(packer, settings->subject.text ? settings->subject.text : packer_subject(packer),
                  utf8_add_visible);
    if (settings->body.text || packer->event)
        pack_template(packer,
                      settings->body.text     ? settings->body.text
                      : packer->event->detail ? "{message}\n\n{detail}" FACTS
                                              : "{message}" FACTS,
                      utf8_add_visible);
    else
        pack_printed(packer, &output_table);
}

static bool is_plain(struct slice text) {
    for (size_t i = 0, line = 0; i < text.size; i++) {
        line = text.data[i] == '\n' ? 0 : line + 1;
        if (line > LONGEST_PLAIN_LINE || (line > 0 && (uint8_t)(text.data[i] - ' ') > '~' - ' '))
            return false;
    }
    return true;
}

/* As RFC 2047 has it. A subject that only looks encoded is encoded too, so that it reads as
 * written. */
static void add_header_text(struct buffer *out, struct slice text) {
    if (is_plain(text) && !memchr(text.data, '\n', text.size) &&
        !memmem(text.data, text.size, "=?", 2)) {
        buffer_add(out, text);
        return;
    }
    for (const char *fold = ""; text.size > 0; fold = "\r\n ") {
        struct slice part = utf8_first(text, ENCODED_WORD_SIZE / 3);
        part.size = MAX(part.size, 1);
        text = slice_from(text, part.size);
        buffer_printf(out, "%s=?utf-8?q?", fold);
        for (size_t i = 0; i < part.size; i++)
            buffer_printf(out, is_letter(part.data[i]) || is_digit(part.data[i]) ? "%c" : "=%02X",
                          part.data[i] == '\n' ? ' ' : (uint8_t)part.data[i]);
        buffer_add_string(out, "?=");
    }
}

/* A name with a comma would otherwise read as two people, and a header is ASCII. */
static void add_address(struct buffer *out, const char *address) {
    struct slice rest = slice_of(address), name = slice_trim(slice_cut(&rest, '<'));
    if (rest.size == 0 || name.size == 0) {
        buffer_add_string(out, address);
        return;
    }
    if (name.size > 1 && slice_ends_with(name, "\"") && slice_take(&name, "\""))
        name.size--;
    const char *quote = is_plain(name) ? "\"" : "";
    buffer_add_string(out, quote);
    for (size_t i = 0; *quote && i < name.size; i++)
        buffer_printf(out, is_one_of(name.data[i], "\"\\") ? "\\%c" : "%c", name.data[i]);
    if (!*quote)
        add_header_text(out, name);
    buffer_printf(out, "%s <%.*s>", quote, SLICE_ARGS(mailbox_of(address)));
}

/* Quoted-printable, as RFC 2045 has it, unless the text can go as it is. libcurl guards the dots.
 */
static void add_body(struct buffer *out, struct slice text) {
    bool encodes = !is_plain(text);
    buffer_printf(out, "Content-Transfer-Encoding: %s\r\n\r\n",
                  encodes ? "quoted-printable" : "7bit");
    while (text.size > 0) {
        struct slice line = slice_cut(&text, '\n');
        for (size_t i = 0, start = out->size; i < line.size; i++) {
            if (encodes && out->size - start >= ENCODED_LINE_SIZE) {
                buffer_add_string(out, "=\r\n");
                start = out->size;
            }
            bool is_safe = (uint8_t)(line.data[i] - ' ') <= '~' - ' ' && line.data[i] != '=' &&
                           (line.data[i] != ' ' || i + 1 < line.size);
            buffer_printf(out, is_safe || !encodes ? "%c" : "=%02X", (uint8_t)line.data[i]);
        }
        buffer_add_string(out, "\r\n");
    }
}

static void compose_text(struct parcel_list parcels, struct buffer *subject, struct buffer *body) {
    buffer_add(subject, utf8_first(parcel_field(parcels.items[0], 0), SUBJECT_SIZE));
    if (parcels.count > 1) {
        buffer_printf(subject, " and %s more", count_label(parcels.count - 1).text);
        incident_print_headline(parcels, body);
        buffer_add_char(body, '\n');
    }
    for (size_t i = 0; parcels.count > 1 && i < MIN(parcels.count, KEYS_SHOWN); i++) {
        utf8_add_visible(body, parcels.items[i]->key);
        buffer_add_string(body, i + 1 == KEYS_SHOWN                    ? " ...\n"
                                : i + 1 == parcels.count || i % 5 == 4 ? "\n"
                                                                       : ", ");
    }
    for (size_t i = 0; i < MIN(parcels.count, BODIES_SHOWN); i++) {
        buffer_add_string(body, parcels.count > 1 ? "\n" : "");
        buffer_add(body, parcel_field(parcels.items[i], 1));
    }
}

static void compose(const struct sink_settings *settings, struct parcel_list parcels,
                    struct buffer *out) {
    struct buffer subject = {0}, body = {0};
    struct slice domain = mailbox_of(settings->from.text);
    slice_cut(&domain, '@');
    compose_text(parcels, &subject, &body);
    buffer_printf(out, "Date: %s\r\nMessage-ID: <%" PRId64 ".%d.feedtop@%.*s>\r\nFrom: ",
                  timestamp_label(wall_clock(), "%a, %d %b %Y %T +0000").text, wall_clock(),
                  (int)getpid(), SLICE_ARGS(domain));
    add_address(out, settings->from.text);
    ARRAY_EACH (to, &settings->to) {
        buffer_add_string(out, to == settings->to.items ? "\r\nTo: " : ",\r\n ");
        add_address(out, to->text);
    }
    buffer_add_string(out, "\r\nSubject: ");
    add_header_text(out, buffer_slice(&subject));
    buffer_add_string(out, "\r\nAuto-Submitted: auto-generated\r\nMIME-Version: "
                           "1.0\r\nContent-Type: text/plain; charset=utf-8\r\n");
    add_body(out, buffer_slice(&body));
    buffer_free(&subject);
    buffer_free(&body);
}

static void mailing_end(struct mailing *mailing) {
    ARRAY_FREE(&mailing->waiting);
    arena_free(&mailing->arena);
    *mailing = (struct mailing){0};
}

static void mailing_begin(struct mailing *mailing, struct words recipients, uint64_t serial) {
    mailing_end(mailing);
    mailing->serial = serial;
    ARRAY_EACH (to, &recipients)
        ARRAY_PUSH(&mailing->waiting)->text =
            slice_copy(&mailing->arena, mailbox_of(to->text)).data;
}

/* Only those who were put off wait for another attempt. */
static enum net_outcome conclude(struct mailing *mailing, const enum net_outcome *outcomes,
                                 struct error *error) {
    bool has_arrived = mailing->attempts_for_some > 0;
    for (size_t i = mailing->waiting.count; i-- > 0;) {
        has_arrived |= outcomes[i] == NET_DONE;
        if (outcomes[i] == NET_REFUSED)
            mailing->refusal = *error;
        if (outcomes[i] != NET_FAILED)
            ARRAY_REMOVE(&mailing->waiting, i, 1);
    }
    mailing->attempts_for_some += has_arrived;
    if (mailing->waiting.count > 0)
        return mailing->attempts_for_some < MOST_ATTEMPTS_FOR_SOME ? NET_FAILED : NET_REFUSED;
    *error = mailing->refusal;
    return *error->message ? NET_REFUSED : NET_DONE;
}

static enum net_outcome smtp_send(struct sink *sink, struct parcel_list parcels,
                                  struct error *error) {
    const struct sink_settings *settings = &sink->settings;
    struct mailing *mailing = sink->state;
    if (mailing->waiting.count == 0 || mailing->serial != parcels.items[0]->serial)
        mailing_begin(mailing, settings->to, parcels.items[0]->serial);
    struct buffer message = {0};
    char *from = slice_duplicate(mailbox_of(settings->from.text));
    enum net_outcome *outcomes = NEW_ARRAY(enum net_outcome, mailing->waiting.count);
    compose(settings, parcels, &message);
    net_send_mail(&sink->client,
                  (struct net_mail){settings->target.text,
                                    settings->connection.user.text,
                                    settings->connection.password.text,
                                    from,
                                    {mailing->waiting.items, mailing->waiting.count},
                                    buffer_slice(&message),
                                    outcomes},
                  error);
    enum net_outcome outcome = conclude(mailing, outcomes, error);
    buffer_free(&message);
    free(from);
    free(outcomes);
    return outcome;
}

static void smtp_close(struct sink *sink) {
    mailing_end(sink->state);
    net_client_close(&sink->client);
}

const struct sink_kind sink_smtp = {
    .name = "smtp",
    .keys = "from to subject body user password ca",
    .groups_storms = true,
    .state_size = sizeof(struct mailing),
    .check = smtp_check,
    .pack = smtp_pack,
    .send = smtp_send,
    .close = smtp_close,
};
