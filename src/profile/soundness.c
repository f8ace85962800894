#include "feedtop/profile/summary.h"

/* NaN is none. */
static bool is_count_among(double count, uint64_t rows) {
    return count >= 0 && count <= (double)rows;
}

bool summary_is_sound(const struct summary *summary) {
    bool is_sound =
        summary->rows <= LARGEST_COUNT && summary->raw_rows <= summary->rows &&
        (summary->quantiles != NULL) == (summary->folded && !summary->has_lost_estimates);
    for (size_t slot = 0; is_sound && summary->folded && slot < summary->number_count; slot++)
        is_sound = is_count_among(summary->folded[slot].moments.count, summary->rows) &&
                   is_count_among(summary->folded[slot].invalid, summary->rows) &&
                   (!summary->quantiles || quantiles_are_sound(&summary->quantiles[slot]));
    for (size_t slot = 0; is_sound && slot < summary->text_count; slot++)
        is_sound = summary->texts[slot].count <= summary->rows &&
                   items_are_sound(&summary->texts[slot].items);
    return is_sound;
}
