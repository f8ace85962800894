/* Writes a benchmark feed to standard output: generate KIND ROWS DEVICES SECONDS_APART */
#include "feedtop/base/file.h"
#include "feedtop/base/random.h"
#include "feedtop/base/timestamp.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define START (1594512000 * SECOND)

struct row {
    timestamp time;
    uint64_t number;
    uint32_t device;
    const char *quote;
};

/* Epoch times, full-precision floats and booleans. */
static void telemetry_row(struct row row, struct random *random, struct buffer *out) {
    const char *q = row.quote;
    buffer_printf(out, "%s%.6f%s,%sb8:27:eb:%02x:%02x:%02x%s", q, seconds_of(row.time), q, q,
                  row.device >> 16, row.device >> 8 & 0xFF, row.device & 0xFF, q);
    static const double levels[] = {0.005, 51, 0, 0.007, 0, 0.02, 22};
    TABLE_EACH (level, levels) {
        if (*level == 0)
            buffer_printf(out, ",%s%s%s", q, random_below(random, 10) ? "false" : "true", q);
        else
            buffer_printf(out, ",%s%.*g%s", q, 16 + (int)random_below(random, 2),
                          *level * (1 + 0.05 * random_normal(random)), q);
    }
}

/* ISO times, short decimals, empty cells and a text column. */
static void plant_row(struct row row, struct random *random, struct buffer *out) {
    static const char *const states[] = {"ok", "ok", "ok", "ok", "ok", "idle", "idle", "fault"};
    timestamp_print(out, round_down(row.time, MILLISECOND));
    buffer_printf(out, ",pump-%04u", row.device);
    static const double levels[] = {61, 101, 5.5, 1450, 230};
    TABLE_EACH (level, levels) {
        buffer_add_char(out, ',');
        if (random_below(random, 50))
            buffer_printf(out, "%.*f", *level < 10 ? 2 : *level < 1000,
                          *level * (1 + 0.04 * random_normal(random)));
    }
    buffer_printf(out, ",%s", states[random_below(random, COUNT_OF(states))]);
}

/* The plant's rows again, with `before` each name, `between` it and its value, and `quote` round
 * text. */
static void named_row(struct row row, struct random *random, const char *before,
                      const char *between, struct buffer *out) {
    struct buffer plain = {0};
    plant_row(row, random, &plain);
    struct slice names = slice_of("time,device,temp,pressure,flow,rpm,volts,status"),
                 cells = buffer_slice(&plain);
    for (int i = 0; names.size > 0; i++) {
        struct slice name = slice_cut(&names, ','), cell = slice_cut(&cells, ',');
        const char *quote = i < 2 || names.size == 0 ? row.quote : "";
        if (cell.size == 0 && *row.quote)
            cell = slice_of("null");
        buffer_printf(out, "%s%.*s%s%s%.*s%s", before + (i == 0), SLICE_ARGS(name), between, quote,
                      SLICE_ARGS(cell), quote);
    }
    buffer_free(&plain);
}

static void json_row(struct row row, struct random *random, struct buffer *out) {
    buffer_add_char(out, '{');
    named_row(row, random, ",\"", "\":", out);
    buffer_add_char(out, '}');
}

static void logfmt_row(struct row row, struct random *random, struct buffer *out) {
    named_row(row, random, " ", "=", out);
}

/* The same with an array and an escaped character, as many JSON writers leave them. */
static void nested_row(struct row row, struct random *random, struct buffer *out) {
    json_row(row, random, out);
    out->size--;
    buffer_printf(out, ",\"unit\":\"\\u00b0C\",\"tags\":[\"line-%u\",\"north\"]}", row.device % 7);
}

static void commas_row(struct row row, struct random *random, struct buffer *out) {
    size_t start = out->size;
    plant_row(row, random, out);
    for (char *at = memchr(out->data + start, ',', out->size - start);
         at && at < out->data + out->size; at++)
        *at = (char)(*at == ',' ? ';' : *at == '.' ? ',' : *at);
}

static void access_row(struct row row, struct random *random, struct buffer *out) {
    buffer_printf(out,
                  "10.0.%u.%u - - [%s +0000] \"GET /shop/item-%u?page=%u HTTP/1.1\" %d %u \"-\" "
                  "\"Mozilla/5.0 (X11; Linux x86_64; rv:%u.0) Gecko/20100101 Firefox/120.0\" %.3f",
                  random_below(random, 16), random_below(random, 256),
                  timestamp_label(row.time, "%d/%b/%Y:%T").text, row.device,
                  random_below(random, 9), random_below(random, 50) ? 200 : 503,
                  random_below(random, 90000), 100 + random_below(random, 20),
                  exp(random_normal(random) - 3));
}

static void syslog_row(struct row row, struct random *random, struct buffer *out) {
    buffer_printf(out, "%s host-%u sshd[%u]: Accepted publickey for user%u from port %u",
                  timestamp_label(row.time, "%b %e %T").text, row.device,
                  random_below(random, 30000), random_below(random, 40),
                  random_below(random, 60000));
}

static void request_row(struct row row, struct random *random, struct buffer *out) {
    timestamp_print(out, round_down(row.time, MILLISECOND));
    buffer_printf(out, ",r%" PRIu64 ",user-%u,%.2f", row.number, random_below(random, 1100000),
                  exp(3 + random_normal(random)));
}

/* Each answers one of the few hundred requests before it, so some get none and some get two. */
static void answer_row(struct row row, struct random *random, struct buffer *out) {
    timestamp_print(out, round_down(row.time, MILLISECOND));
    buffer_printf(out, ",r%" PRIu64 ",%.3f",
                  row.number - MIN(random_below(random, 500), row.number),
                  exp(random_normal(random) - 3));
}

static void user_row(struct row row, struct random *random, struct buffer *out) {
    buffer_printf(out, "user-%" PRIu64 ",region-%u,%u", row.number, random_below(random, 20),
                  100 + random_below(random, 900));
}

/* Its first row brings the header. */
static void wide_row(struct row row, struct random *random, struct buffer *out) {
    enum { COLUMNS = 1000 };
    for (int i = 0; i < COLUMNS && row.number == 0; i++)
        buffer_printf(out, "%s,s%d%s", i ? "" : "time,device", i, i + 1 < COLUMNS ? "" : "\n");
    timestamp_print(out, round_down(row.time, MILLISECOND));
    buffer_printf(out, ",line-%u", row.device);
    for (int i = 0; i < COLUMNS; i++) {
        buffer_add_char(out, ',');
        number_print(out, round(10 * (50 + i + random_normal(random))) / 10);
    }
}

#define TELEMETRY_HEADER "ts,device,co,humidity,light,lpg,motion,smoke,temp\n"
#define PLANT_HEADER "time,device,temp,pressure,flow,rpm,volts,status\n"

static const struct kind {
    const char *name, *header, *quote;
    void (*write)(struct row row, struct random *random, struct buffer *out);
    bool is_shuffled;
} kinds[] = {
    {"telemetry", TELEMETRY_HEADER, "", telemetry_row, false},
    {"quoted", TELEMETRY_HEADER, "\"", telemetry_row, false},
    {"plant", PLANT_HEADER, "", plant_row, false},
    {"json", "", "\"", json_row, false},
    {"logfmt", "", "", logfmt_row, false},
    {"nested", "", "\"", nested_row, false},
    {"commas", "time;device;temp;pressure;flow;rpm;volts;status\n", "", commas_row, false},
    {"access", "", "", access_row, false},
    {"syslog", "", "", syslog_row, false},
    {"shuffled", PLANT_HEADER, "", plant_row, true},
    {"wide", "", "", wide_row, false},
    {"requests", "time,id,user,amount\n", "", request_row, false},
    {"answers", "time,id,seconds\n", "", answer_row, false},
    {"users", "user,region,most\n", "", user_row, false},
};

static bool write_feed(const struct kind *kind, uint64_t rows, uint32_t devices,
                       double seconds_apart) {
    struct random random = {1};
    struct buffer out = {0};
    bool is_written = true;
    buffer_add_string(&out, kind->header);
    for (uint64_t i = 0; i < rows && is_written; i++) {
        uint64_t number =
            kind->is_shuffled ? i * 2654435761U % rows : i; /* a prime, so each comes once */
        double seconds = ((double)number + random_uniform(&random)) * seconds_apart / devices;
        kind->write((struct row){START + (timestamp)(seconds * 1e6), number,
                                 (uint32_t)(number % devices), kind->quote},
                    &random, &out);
        buffer_add_char(&out, '\n');
        if (out.size > 1 << 20 || i + 1 == rows) {
            is_written = file_write_all(STDOUT_FILENO, buffer_slice(&out));
            out.size = 0;
        }
    }
    buffer_free(&out);
    return is_written;
}

int main(int count, char **arguments) {
    TABLE_EACH (kind, kinds)
        if (count == 5 && strcmp(arguments[1], kind->name) == 0)
            return !write_feed(kind, strtoull(arguments[2], NULL, 10),
                               (uint32_t)MAX(strtoul(arguments[3], NULL, 10), 1),
                               strtod(arguments[4], NULL));
    fputs("usage: generate KIND ROWS DEVICES SECONDS_APART, where KIND is one of:\n", stderr);
    TABLE_EACH (kind, kinds)
        fprintf(stderr, "  %s\n", kind->name);
    return 2;
}
