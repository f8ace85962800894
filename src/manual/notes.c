/* What the help and the man page say that is in no option table. */
#include "parts.h"

const struct term_note source_notes[] = {
    {"FILE, 'GLOB', FIFO", "plain or gzipped"},
    {"-", "standard input, which is also read when no source is named"},
    {"exec:COMMAND", "what a shell command prints"},
    {"mqtt://HOST/TOPIC", "or mqtts://; a level written +NAME makes that column"},
    {"kafka://BROKERS/TOPIC", "with commas between the brokers"},
    {"http://HOST/PATH", "or https://; a page, a stream or Prometheus' metrics"},
    {"tcp://:PORT", "or udp://; listens on 127.0.0.1 unless an address is named"},
    {0},
};

const struct term_note exit_notes[] = {
    {"0", "done"},
    {"1", "failed, or something was not delivered"},
    {"2", "wrong usage or config"},
    {"3", "--fail-on or --strict"},
    {0},
};

const struct term_note environment_notes[] = {
    {"LANG, LC_CTYPE, LC_ALL", "the screen uses ASCII unless the locale is UTF-8"},
    {"NO_COLOR", "turns colour off"},
    {"SSL_CERT_FILE", "the certificates to trust, in place of the system's"},
    {"TERM", "the kind of terminal; one that is unknown is taken for an xterm"},
    {"TMPDIR", "where temporary files go (default /var/tmp)"},
    {"TZDIR", "where time zones are (default /usr/share/zoneinfo)"},
    {0},
};

const char feed_flags_note[] = "Each is also a config key, and is inferred if left out";
