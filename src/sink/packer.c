#include "sink.h"

struct cached_template {
    const char *source;
    struct template *template;
};

struct slice packer_pack(struct packer *packer) {
    const struct alert_event *event = packer->event;
    struct parcel_head head = {.is_alert = event,
                               .is_firing = event && event->is_firing,
                               .is_single = event && event->is_single,
                               .is_timed = packer->scope.schema->time_basis != TIME_ABSENT,
                               .time = event ? event->time : packer->batch->times[packer->row],
                               .span = event ? MAX(event->span, MINUTE) : 0,
                               .lull = event ? event->lull : 0,
                               .part = event ? event->part : 0};
    if (packer->schema_version != packer->scope.schema->version)
        packer->columns.size = 0;
    packer->schema_version = packer->scope.schema->version;
    packer->parcel.size = 0;
    buffer_add_bytes(&packer->parcel, &head, sizeof head);
    parcel_add_field(&packer->parcel, slice_of(packer->feed));
    parcel_add_field(&packer->parcel, slice_of(event ? event->rule : ""));
    parcel_add_field(&packer->parcel, packer->key);
    parcel_add_field(&packer->parcel, slice_of(event && event->traits ? event->traits : ""));
    packer->settings->kind->pack(packer);
    head.size = (uint32_t)packer->parcel.size;
    memcpy(packer->parcel.data, &head, sizeof head);
    return buffer_slice(&packer->parcel);
}

static struct template *template_for(struct packer *packer, const char *source) {
    ARRAY_EACH (cached, &packer->templates)
        if (cached->source == source)
            return cached->template;
    *ARRAY_PUSH(&packer->templates) = (struct cached_template){
        source, template_new((struct word){.text = source}, packer->scope)};
    return ARRAY_LAST(&packer->templates).template;
}

void pack_template(struct packer *packer, const char *template, text_adder *add_text) {
    struct template_values values =
        packer->event ? template_values_of(packer->feed, packer->key, packer->event)
                      : (struct template_values){
                            {[NAME_FEED] = slice_of(packer->feed), [NAME_KEY] = packer->key},
                            packer->batch->times[packer->row],
                            packer->batch,
                            packer->row};
    packer->field.size = 0;
    template_render(template_for(packer, template), &values, add_text, &packer->field);
    parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
}

static void print_field(struct packer *packer, const struct output_style *style) {
    struct output output = {.style = style, .emitted = packer->event ? EMIT_ALERTS : EMIT_ROWS};
    struct printer printer = {.output = &output,
                              .feed = packer->feed,
                              .schema = packer->scope.schema,
                              .spool.pending = packer->field,
                              .omits_headings = true};
    printer.spool.pending.size = 0;
    if (packer->event)
        print_alert(&printer, packer->key, packer->event);
    else
        print_row(&printer, packer->key, packer->batch, packer->row);
    packer->field = printer.spool.pending;
}

void pack_printed(struct packer *packer, const struct output_style *style) {
    print_field(packer, style);
    parcel_add_field(&packer->parcel, buffer_slice(&packer->field));
}

void pack_payload(struct packer *packer) {
    if (packer->settings->body.text) {
        pack_template(packer, packer->settings->body.text, buffer_add);
        return;
    }
    print_field(packer, &output_json);
    struct slice line = buffer_slice(&packer->field);
    parcel_add_field(&packer->parcel, slice_cut(&line, '\n'));
}

const char *packer_subject(const struct packer *packer) {
    if (!packer->event)
        return packer->key.data ? "{feed}: {key}" : "{feed}";
    return packer->key.data ? "{rule} {state}: {key}" : "{rule} {state}: {feed}";
}

void packer_free(struct packer *packer) {
    ARRAY_EACH (cached, &packer->templates)
        template_free(cached->template);
    ARRAY_FREE(&packer->templates);
    buffer_free(&packer->parcel);
    buffer_free(&packer->field);
    buffer_free(&packer->columns);
}
