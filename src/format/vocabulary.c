#include "vocabulary.h"

static const char devices[] =
    "device dev deviceid devid deveui eui host hostname sensor sensorid node nodeid station "
    "machine meter vehicle mac imei mmsi icao icao24 callsign entity instance symbol ticker server "
    "probe logger gateway asset equipment pump turbine inverter robot drone ship vessel truck bus "
    "car plane buoy pod container thing tracker terminal beacon serial serialnumber gerät geraet "
    "capteur dispositivo";
static const char ids[] = "id uid uuid guid sn ean identifier key";
static const char occurrences[] =
    "request req trace span event entry row line lineid record message msg session transaction txn "
    "tx order trip run job correlation seq sequence packet frame sample measurement reading log "
    "process pid thread tid boot invocation";

static const struct {
    enum meaning meaning;
    const char *words;
} by_last_word[] = {
    {MEANS_TIME, "time timestamp ts date datetime dt epoch unixtime utc when at t tst clock "
                 "created updated changed recorded zeit zeitstempel datum uhrzeit tijdstip tijd "
                 "fecha hora heure horodatage data ora"},
    {MEANS_DEVICE, devices},
    {MEANS_METRIC, "metric field measurement measure variable parameter param quantity signal tag "
                   "characteristic property indicator register"},
    {MEANS_VALUE, "value val reading result wert messwert valeur valor waarde"},
    {MEANS_STATE, "level lvl loglevel severity priority status state message msg text content "
                  "description comment note error result method code unit units template line "
                  "query referer agent path url flag quality mode direction action"},
    {MEANS_GROUP, "name model site location loc room zone area building floor plant city country "
                  "region source channel index idx gpu cpu core disk interface iface port card "
                  "user account customer player service app application topic rack slot"},
};

bool name_is_of_a_level(struct slice name) {
    return name_has_word(name, "temp temperature humidity pressure voltage level utilization usage "
                               "load lat lon latitude longitude");
}

bool word_is_log_level(struct slice word) {
    return slice_among(word, "trace debug dbg info inf notice warn warning wrn error err severe "
                             "crit critical fatal panic emerg");
}

enum meaning name_meaning(struct slice name) {
    struct slice last = {0}, before = {0}, rest = name;
    for (struct slice word; (word = name_take_word(&rest)).size > 0; last = word)
        before = last;
    if (slice_among(before, "systemd") && slice_among(last, "unit"))
        return MEANS_DEVICE;
    bool labels = slice_among(last, "name no nr num number addr address code label");
    if (slice_among(last, ids) || labels) {
        if (slice_among(before, devices))
            return MEANS_DEVICE;
        if (slice_among(before, occurrences))
            return MEANS_OCCURRENCE;
        if (!labels)
            return MEANS_ID;
        if (slice_among(before, by_last_word[2].words))
            return MEANS_METRIC;
    }
    if (slice_is(name, "#") ||
        (before.size == 0 && slice_among(last, "row lineid record seq sequence pid")) ||
        slice_among(name, "no no. nr nr."))
        return MEANS_OCCURRENCE;
    TABLE_EACH (entry, by_last_word)
        if (slice_among(last, entry->words))
            return entry->meaning;
    return name_has_word(name, "time timestamp date datetime epoch") ? MEANS_TIME : MEANS_NOTHING;
}

static const struct scaled_unit {
    const char *name;
    char family;
    double size;
} scaled_units[] = {
    {"B", 'b', 1},        {"kB", 'b', 1e3},     {"KB", 'b', 1e3},     {"MB", 'b', 1e6},
    {"GB", 'b', 1e9},     {"TB", 'b', 1e12},    {"KiB", 'b', 0x1p10}, {"MiB", 'b', 0x1p20},
    {"GiB", 'b', 0x1p30}, {"TiB", 'b', 0x1p40}, {"Ki", 'b', 0x1p10},  {"Mi", 'b', 0x1p20},
    {"Gi", 'b', 0x1p30},  {"Ti", 'b', 0x1p40},  {"ns", 't', 1},       {"us", 't', 1e3},
    {"µs", 't', 1e3},     {"ms", 't', 1e6},     {"s", 't', 1e9},      {"min", 't', 6e10},
    {"h", 't', 3.6e12},   {"mW", 'w', 1},       {"W", 'w', 1e3},      {"kW", 'w', 1e6},
    {"MW", 'w', 1e9},     {"Wh", 'e', 1},       {"kWh", 'e', 1e3},    {"MWh", 'e', 1e6},
    {"mV", 'v', 1},       {"V", 'v', 1e3},      {"kV", 'v', 1e6},     {"mA", 'a', 1},
    {"A", 'a', 1e3},      {"Hz", 'f', 1},       {"kHz", 'f', 1e3},    {"MHz", 'f', 1e6},
    {"GHz", 'f', 1e9},    {"mm", 'l', 1},       {"cm", 'l', 10},      {"m", 'l', 1e3},
    {"km", 'l', 1e6},     {"g", 'm', 1},        {"kg", 'm', 1e3},     {"Pa", 'p', 1},
    {"hPa", 'p', 100},    {"mbar", 'p', 100},   {"kPa", 'p', 1e3},    {"bar", 'p', 1e5},
};

static const struct scaled_unit *scaled_unit_named(struct slice name) {
    TABLE_EACH (unit, scaled_units)
        if (slice_is(name, unit->name))
            return unit;
    return NULL;
}

double unit_ratio(struct slice from, struct slice to) {
    if (slice_equal(from, to))
        return 1;
    const struct scaled_unit *a = scaled_unit_named(from), *b = scaled_unit_named(to);
    return a && b && a->family == b->family ? a->size / b->size : 0;
}

bool suffix_is_unit(struct slice suffix) {
    static const char others[] =
        "% ‰ ° °C °F ºC ºF ℃ C F K degC degF deg %RH rpm ppm ppb psi dB dBm dBA lx lux m/s km/h "
        "mph kn m3 m³ l l/s l/min m3/h m³/h µg/m³ ug/m3 mg/l W/m2 W/m² VA var Ah mAh ohm Ω sec bps "
        "kbps Mbps Gbps kB/s MB/s ft in lb € $ £ ¥ EUR USD GBP";
    return suffix.size > 0 && suffix.size < 12 &&
           (scaled_unit_named(suffix) || slice_among(suffix, others));
}

bool text_is_unit(struct slice text) {
    return is_one_of(text.data[0], "[(") || slice_among(text, "- -- utc unit units") ||
           suffix_is_unit(text);
}
