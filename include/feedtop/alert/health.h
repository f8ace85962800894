/*
 * The part of the `source` watch that needs no row: a source is down, many records are rejected, or
 * the whole feed's clock is off. It belongs to the feed, and outlasts its pipelines.
 */
#pragma once

#include "feedtop/alert/alerts.h"

/* NULL if the feed has no such watch. */
struct health *health_new(const struct settings *settings, const struct feed_settings *feed);

/* Takes the records in the order in which they were read, which for a file is before any sort. */
void health_take_records(struct health *health, const struct batch *batch);
/* How many more rows go on before the next event, or UINT64_MAX. */
uint64_t health_rows_to_go(const struct health *health);
void health_pass_rows(struct health *health, size_t rows);
/* The rows go on from the top again. Those that are `read_again` are also taken again. */
void health_rewind(struct health *health, bool is_read_again);

/* Each of these returns an event, which lacks its time and is good until the next call; or NULL. */
const struct alert_event *health_take_due(struct health *health);
/* `trouble` is NULL while every source is up, and either has been so for `lasted`. */
const struct alert_event *health_check_sources(struct health *health, const char *trouble,
                                               timestamp lasted);
/* The feed's clock just after a live row, and when that row came. */
const struct alert_event *health_check_clock(struct health *health, timestamp feed_clock,
                                             timestamp arrival);

const struct alert_settings *health_settings(const struct health *health);
bool health_is_down(const struct health *health);
/* Whoever was told that it is down is gone. */
void health_forget_outage(struct health *health);
void health_transfer(struct health *health, struct codec *codec);
void health_free(struct health *health);
