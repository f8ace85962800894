/* The Kafka source's place, against librdkafka's mock cluster in this process. */
#include "support.h"

#ifdef WITH_rdkafka
#include "feedtop/base/library.h"
#include "feedtop/data/envelope.h"
#include "feedtop/net/kafka.h"
#include "feedtop/source/source.h"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <poll.h>
#include <stdio.h>

enum { PARTITIONS = 3, MESSAGES = 20000, PATIENCE_MILLISECONDS = 30000 };

/* clang-format off */
#define MOCK_FUNCTIONS(X) \
    X(conf_new) X(conf_set_log_cb) X(new) X(destroy) X(mock_cluster_new) X(mock_cluster_bootstraps) \
    X(mock_topic_create) X(mock_cluster_destroy)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(rd_kafka_##name) *name; // NOLINT(bugprone-macro-parentheses)
    MOCK_FUNCTIONS(DECLARE)
} mock;

static rd_kafka_t *host;
static rd_kafka_mock_cluster_t *cluster;
static char address[100];
static const struct word places[] = {{"_partition", "number"}, {"_offset", "number"}};

static int start_cluster(void **state) {
    static struct library library = {LIBRARY_FILE("librdkafka", 1), "rd_kafka_",
                                     MOCK_FUNCTIONS(LIBRARY_FUNCTION_NAME), &mock};
    struct error error;
    assert_true(library_load(&library, (struct place){0}, &error));
    rd_kafka_conf_t *conf = mock.conf_new();
    mock.conf_set_log_cb(conf, NULL);
    host = mock.new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    cluster = mock.mock_cluster_new(host, 1);
    mock.mock_topic_create(cluster, "t", PARTITIONS, 1);
    snprintf(address, sizeof address, "kafka://%s/t", mock.mock_cluster_bootstraps(cluster));
    struct kafka_producer *producer =
        kafka_producer_new((struct word){address}, &(struct connection_settings){0}, &error);
    for (int i = 0; i < MESSAGES; i++) {
        char text[100];
        snprintf(text, sizeof text, "{\"ts\":%d,\"n\":%d}", 1700000000 + i, i);
        kafka_producer_add(producer, slice_of(text), slice_of(text));
    }
    atomic_bool is_stopping = false;
    assert_int_equal(kafka_producer_flush(producer, &is_stopping, &error), NET_DONE);
    kafka_producer_free(producer);
    return 0;
}

static int stop_cluster(void **state) {
    mock.mock_cluster_destroy(cluster);
    mock.destroy(host);
    return 0;
}

/* What has been handed out, over all the sources that were opened. */
struct tally {
    long next[PARTITIONS];
    int messages;
    struct buffer place;
};

static void count_lines(struct tally *tally, struct buffer *bytes) {
    for (struct slice rest = slice_of(buffer_string(bytes)), name; rest.size > 0;
         tally->messages++) {
        struct slice line = slice_cut(&rest, '\n');
        struct envelope envelope = envelope_take(&line);
        envelope_take_label(&envelope, &name);
        long partition = strtol(envelope_take_label(&envelope, &name).data, NULL, 10);
        assert_int_equal(strtol(envelope_take_label(&envelope, &name).data, NULL, 10),
                         tally->next[partition]++);
    }
}

static void assert_place(const struct source *source, struct tally *tally) {
    tally->place.size = 0;
    source_kafka.tell(source, 0, &tally->place);
    for (int partition = 0; partition < PARTITIONS; partition++) {
        char entry[50];
        snprintf(entry, sizeof entry, "%d:%ld", partition, tally->next[partition]);
        assert_true(tally->next[partition] == 0 ||
                    slice_among(slice_of(entry), buffer_string(&tally->place)));
    }
}

/* Resumes from the tally's place, and reads so many times, or to the end. */
static void read_on(struct tally *tally, struct source_plan plan, int reads) {
    struct source source;
    struct error error;
    struct buffer bytes = {0};
    assert_true(source_open(&source, &source_kafka, (struct word){address}, plan, &error));
    if (tally->place.size > 0) {
        source_kafka.resume(&source, buffer_slice(&tally->place));
        assert_place(&source, tally);
    }
    for (enum source_status status = SOURCE_BYTES; reads > 0 && status != SOURCE_ENDED;
         bytes.size = 0) {
        status = source_kafka.read(&source, 1000, &bytes, &error);
        assert_true(
            status != SOURCE_WAITING ||
            poll(&(struct pollfd){source.wake_descriptor, POLLIN}, 1, PATIENCE_MILLISECONDS) == 1);
        count_lines(tally, &bytes);
        if (status == SOURCE_BYTES)
            assert_place(&source, tally);
        reads -= status == SOURCE_BYTES;
    }
    assert_int_equal(source.fault.size, 0);
    source_close(&source);
    buffer_free(&bytes);
}

TEST(a_place_covers_what_was_handed_out_and_wins_over_tail_and_since) {
    struct feed_settings settings = {.types = {places, COUNT_OF(places)}};
    struct tally tally = {0};
    read_on(&tally, (struct source_plan){&settings}, 2);
    assert_in_range(tally.messages, 1, MESSAGES / 2);
    read_on(&tally, (struct source_plan){&settings, .tails = true}, 2);
    read_on(&tally,
            (struct source_plan){&settings, .since = {true, .is_span = true, .time = SECOND}},
            MESSAGES);
    assert_int_equal(tally.messages, MESSAGES);
    buffer_free(&tally.place);
}

TEST(a_group_commits_what_was_handed_out_and_a_place_wins_over_that) {
    static const struct word quick[] = {{"session.timeout.ms", "3500"},
                                        {"heartbeat.interval.ms", "200"}};
    struct feed_settings settings = {
        .types = {places, COUNT_OF(places)},
        .connection = {.group = {"g"}, .properties = {quick, COUNT_OF(quick)}}};
    struct tally early = {0};
    read_on(&early, (struct source_plan){&settings}, 2);
    struct tally late = early;
    late.place = (struct buffer){0};
    read_on(&late, (struct source_plan){&settings}, MESSAGES);
    read_on(&early, (struct source_plan){&settings}, MESSAGES);
    assert_int_equal(late.messages, MESSAGES);
    assert_int_equal(early.messages, MESSAGES);
    buffer_free(&early.place);
    buffer_free(&late.place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        T(a_place_covers_what_was_handed_out_and_wins_over_tail_and_since),
        T(a_group_commits_what_was_handed_out_and_a_place_wins_over_that),
    };
    return cmocka_run_group_tests(tests, start_cluster, stop_cluster);
}
#else
int main(void) {
    return 0;
}
#endif
