create table monitor (
    tick integer not null,
    written_at integer not null,
    is_running integer not null,
    generation integer not null,
    alerts_version integer not null
);
insert into monitor values (0, 0, 0, 0, 0);

create table feeds (
    name text primary key,
    position integer, -- null for a feed of earlier settings
    depth integer, state text, zone text,
    rows integer, filtered integer, late integer, rejected integer, devices integer,
    first_time integer, clock integer, age integer
) without rowid;

create table notes (
    feed text, position integer, kind text not null, label text, text text, remark text,
    primary key (feed, position)
) without rowid;

create table editions (
    id integer primary key autoincrement,
    feed text not null,
    window text not null,
    natural_window text not null,
    time_basis text,
    log_from integer not null default 0,
    log_until integer not null default 0,
    open_as_of integer not null default 0,
    saved_tick integer, -- null until its first checkpoint
    saved_rows integer,
    is_replayed integer,
    unsaved_from integer -- the earliest start of a window that was written since
);

create table columns (
    edition integer, name text, position integer,
    type text, role text, look text, unit text,
    key_part integer, is_optional integer, is_counter integer, holds_numbers integer,
    primary key (edition, name)
) without rowid;

create table figures (
    edition integer, span integer, start integer, key text, first_row integer, name text,
    end integer, earliest integer, latest integer, as_of integer, rows integer, count integer, invalid integer,
    min real, max real, last real, sum real, mean real, sd real, skew real,
    last_time real, mean_time real, time_squares real, time_cross real,
    p50 real, p95 real, p99 real, distinct_items integer, top text,
    primary key (edition, span, start, key, first_row, name)
) without rowid;

create table tiers (
    edition integer, span integer, kept_from integer not null,
    primary key (edition, span)
) without rowid;

create table to_roll_up (
    edition integer, span integer, start integer,
    primary key (edition, span, start)
) without rowid;

create table blocks (
    id integer primary key autoincrement,
    edition integer not null, is_kept integer not null,
    first_row integer, last_row integer, earliest integer, latest integer, size integer,
    rows text not null
);
create index blocks_in_order on blocks (edition, is_kept, last_row, first_row, earliest, latest, size);

create table alert_log (
    id integer primary key autoincrement,
    edition integer not null, feed text not null, rule text not null, key text not null,
    part integer not null, severity text not null,
    fired integer not null, resolved integer,
    message text, detail text, cells text, column_name text,
    acknowledged_at integer, acknowledged_by text,
    fired_tick integer not null, resolved_tick integer, is_orphan integer not null
);
create unique index firing on alert_log (feed, rule, key, part) where resolved is null;
create index alerts_in_order on alert_log (feed, fired);

create table mutes (
    feed text, rule text, key text, muted_at integer, muted_by text, muted_tick integer,
    primary key (feed, rule, key)
) without rowid;

create table pieces (
    feed text, key integer, part integer, checksum integer, bytes blob,
    primary key (feed, key, part)
);

create table places (
    feed text, sources integer, name text, place text, line integer, has_ended integer
);

create table outbox (
    sink text, serial integer, format text, checksum integer, bytes blob,
    primary key (sink, serial)
);

create view windows as
select feed, nullif(key, '') as key,
    strftime('%Y-%m-%dT%H:%M:%fZ', start / 1e6, 'unixepoch') as start,
    strftime('%Y-%m-%dT%H:%M:%fZ', end / 1e6, 'unixepoch') as end,
    span, rows, nullif(name, '') as name, count, rows - count - invalid as missing, invalid,
    min, max, last, sum, mean, sd, skew, p50, p95, p99, distinct_items, top, window
from figures as own join editions on id = edition
where span != -1 or not exists (
    select 1 from figures where (edition, span, start, key, first_row) =
        (own.edition, 0, own.start, own.key, own.first_row));

create view alerts as
select id, feed, rule, nullif(key, '') as key, severity,
    strftime('%Y-%m-%dT%H:%M:%fZ', fired / 1e6, 'unixepoch') as fired,
    strftime('%Y-%m-%dT%H:%M:%fZ', resolved / 1e6, 'unixepoch') as resolved,
    message, detail, cells, acknowledged_by
from alert_log;

create view alert_rows as
with lines as materialized (
    select feed, json_extract(rows, '$[0]') as names, line.value as line
    from blocks join editions on editions.id = edition, json_each(rows) as line
    where is_kept and line.key > 0)
select feed, json_extract(line, '$[2]') as key,
    strftime('%Y-%m-%dT%H:%M:%fZ', json_extract(line, '$[1]') / 1e6, 'unixepoch') as time,
    (select json_group_object(value, json_extract(line, '$[' || (key + 3) || ']'))
     from json_each(names)) as cells
from lines;
