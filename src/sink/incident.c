/* The words that lead a message about several alerts. */
#include "feedtop/data/incident.h"

#include "feedtop/base/utf8.h"
#include "sink.h"

static void print_shared(struct parcel_list parcels, struct buffer *out) {
    struct trait_lists lists = {0};
    ARRAY_EACH (parcel, &parcels)
        *ARRAY_PUSH(&lists) = (*parcel)->traits;
    traits_print_shared(&lists, true, out);
    ARRAY_FREE(&lists);
}

void incident_print_headline(struct parcel_list parcels, struct buffer *out) {
    struct names devices = {0};
    struct period times = {TIME_NEVER, TIME_NONE};
    ARRAY_EACH (parcel, &parcels) {
        names_add(&devices, text_of((*parcel)->key));
        times = (struct period){MIN(times.start, (*parcel)->head.time),
                                MAX(times.end, (*parcel)->head.time)};
    }
    bool is_of_one = names_count(&devices) == 1;
    buffer_printf(out, "%s %s", count_label(is_of_one ? parcels.count : names_count(&devices)).text,
                  is_of_one ? "columns" : "devices");
    if (times.start == times.end || !parcels.items[0]->head.is_timed)
        buffer_add_string(out, " at once");
    else
        buffer_printf(out, " within %s", duration_label(times.end - times.start).text);
    struct buffer shared = {0};
    if (!is_of_one)
        print_shared(parcels, &shared);
    buffer_add_string(out, shared.size > 0 ? "; in common: " : "");
    utf8_add_visible(out, buffer_slice(&shared));
    buffer_free(&shared);
    names_free(&devices);
}
