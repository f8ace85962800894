/* The menu, and what every lesson's page has round its picture. */
#include "classroom.h"

enum {
    WIDEST_PAGE = 120,
    TALLEST_PAGE = 36,
    STORY_HEIGHT = 2,
    METHOD_WIDTH = 28,
    MEMORY_WIDTH = 15
};

static void draw_menu(const struct classroom *classroom, struct canvas *canvas, struct area area) {
    struct pen keys = pen_on(canvas, area_take_bottom(&area, 1), 0);
    struct box box = box_draw(canvas, area, "feedtop learn", false);
    struct area inside = box.inside;
    box_subtitle(&box, STYLE_PLAIN, "stream processing, one event at a time");
    area_take_top(&inside, MENU_TOP - inside.y);
    for (size_t i = 0; i < LESSON_COUNT; i++) {
        struct pen pen = pen_on(canvas, inside, (int)i);
        pen_left(&pen, 2, 0, STYLE_ACCENT, i == classroom->chosen ? "›" : "");
        pen_left(&pen, 12, 0, i == classroom->chosen ? STYLE_SELECTED : STYLE_STRONG,
                 lessons[i]->name);
        pen_text(&pen, STYLE_PLAIN, lessons[i]->title);
    }
    area_take_top(&inside, LESSON_COUNT + 1);
    paragraph_draw(canvas, area_take_top(&inside, 4), STYLE_STRONG,
                   lessons[classroom->chosen]->introduction);
    struct pen pen = pen_on(canvas, inside, 0);
    pen_printf(&pen, STYLE_PLAIN, "On your own data:  feedtop learn %s FILE --column NAME",
               lessons[classroom->chosen]->name);
    hints_draw(&keys, "↑↓|choose|Enter|open|q|quit", 0);
}

static void draw_header(const struct classroom *classroom, struct pen pen) {
    const struct run *run = &classroom->run;
    struct label progress = label_printf(
        "%s %d/s  step %s of %s", classroom->is_playing ? "▶" : "‖", classroom_speed(classroom),
        count_label(run->taken).text, count_label(classroom_length(classroom)).text);
    pen_printf(&pen, STYLE_ACCENT, "%s  ", run->lesson->name);
    pen_left(&pen, pen_room(&pen) - canvas_measure(pen.canvas, progress.text) - 1, 1, STYLE_STRONG,
             run->stream.title ? run->stream.title : run->lesson->title);
    pen_text(&pen, STYLE_PLAIN, progress.text);
}

/* The newest is at the right, as on the pictures' axes. */
static void draw_arrivals(const struct run *run, struct pen pen) {
    pen_text(&pen, STYLE_PLAIN, "stream  ");
    if (run->taken == 0) {
        pen_text(&pen, STYLE_ACCENT, "Press → for the first event.");
        return;
    }
    struct label when = stream_time_label(&run->stream, run_last(run)->time);
    int x = pen.end - (run->lesson->ignores_time || run->stream.kind->is_shown_by_time
                           ? 0
                           : (int)strlen(when.text) + 4);
    pen_printf(&(struct pen){pen.canvas, x, pen.y, pen.end}, STYLE_PLAIN, " at %s", when.text);
    for (size_t i = run->taken; i-- > 0;) {
        bool is_last = i + 1 == run->taken;
        struct label label = label_printf(is_last ? "[%s]" : "%s  ",
                                          stream_event_label(&run->stream, run_event(run, i)).text);
        if ((x -= canvas_measure(pen.canvas, label.text)) < pen.x)
            break;
        pen_text(&(struct pen){pen.canvas, x, pen.y, pen.end},
                 is_last ? STYLE_SELECTED : STYLE_PLAIN, label.text);
    }
}

static void draw_answer(struct pen pen, const struct answer *answer, enum style style) {
    pen_left(&pen, METHOD_WIDTH, 1, style == STYLE_FAINT ? style : STYLE_PLAIN, answer->method);
    pen_left(&pen, pen_room(&pen) - MEMORY_WIDTH - 1, 1, style, answer->result);
    pen_right(&pen, MEMORY_WIDTH, 0, style == STYLE_FAINT ? style : STYLE_PLAIN,
              answer->memory.text);
}

/* The headings are on the picture's lower edge, to leave it one more line. */
static void draw_picture(const struct run *run, struct canvas *canvas, struct area area) {
    struct answers answers = {0};
    run->lesson->answer(run, &answers);
    struct area inside = box_draw(canvas, area, run->lesson->picture_name, false).inside,
                table = area_take_bottom(&inside, (int)answers.count + 1);
    if (table.height == 0)
        return;
    canvas_fill(canvas, (struct area){area.x + 1, table.y, area.width - 2, 1}, U'─', STYLE_FAINT);
    canvas_put(canvas, area.x, table.y, U'├', STYLE_FAINT);
    canvas_put(canvas, area.x + area.width - 1, table.y, U'┤', STYLE_FAINT);
    pen_text(&(struct pen){canvas, table.x + METHOD_WIDTH, table.y, table.x + table.width},
             STYLE_PLAIN, " answer ");
    pen_text(&(struct pen){canvas, table.x + table.width - 7, table.y, table.x + table.width + 1},
             STYLE_PLAIN, " memory ");
    for (size_t i = 0; i < answers.count; i++)
        draw_answer(pen_on(canvas, table, (int)i + 1), &answers.items[i],
                    i + 1 == answers.count ? STYLE_GOOD : STYLE_STRONG);
    run->lesson->draw(run, canvas, inside);
}

static void draw_config(const struct classroom *classroom, struct canvas *canvas,
                        struct area area) {
    struct area inside = box_draw(canvas, area, "The same on a real feed", false).inside;
    struct buffer yaml = {0};
    classroom_print_config(classroom, &yaml);
    struct slice rest = buffer_slice(&yaml);
    for (int row = 0; rest.size > 0; row++) {
        struct pen pen = pen_on(canvas, inside, row);
        struct slice line = slice_cut(&rest, '\n');
        pen_printf(&pen, STYLE_STRONG, "%.*s", SLICE_ARGS(line));
    }
    buffer_free(&yaml);
}

static void draw_help(struct canvas *canvas, struct area area) {
    struct area inside = box_draw(canvas, area, "Keys", false).inside;
    int row = 0;
    for (const struct classroom_key *key = classroom_keys;
         key < classroom_keys + classroom_key_count; key++) {
        if (!key->name)
            continue;
        struct pen pen = pen_on(canvas, inside, row++);
        pen_left(&pen, 14, 0, STYLE_ACCENT, key->name);
        pen_text(&pen, STYLE_PLAIN, key->help);
    }
}

static void draw_parameters(const struct classroom *classroom, struct pen pen) {
    const struct run *run = &classroom->run;
    for (size_t i = 0; i < run_parameter_count(run); i++) {
        bool is_chosen = i == classroom->parameter;
        pen_printf(&pen, is_chosen ? STYLE_SELECTED : STYLE_PLAIN,
                   is_chosen ? "[%s %s]" : " %s %s ", run->lesson->parameters[i].name,
                   run->settings[i].label.text);
        pen.x++;
    }
    hints_draw(&pen, run_parameter_count(run) > 1 ? "↑↓|change|Tab|next" : "↑↓|change", 0);
}

static void draw_story(const struct classroom *classroom, struct canvas *canvas, struct area area) {
    const struct run *run = &classroom->run;
    struct buffer text = {0};
    if (classroom->prompt.sign)
        buffer_printf(&text,
                      "Type an event, such as \"%s\", and press Enter. Add -5m to make it five "
                      "minutes late, or +5m to come after a gap.",
                      run->stream.kind->example);
    else if (classroom->notice.status)
        buffer_add_string(&text, classroom->notice.message);
    else if (classroom->shows_config)
        buffer_printf(&text,
                      "feedtop learn %s --show-config prints these lines, and --raw prints the "
                      "events. Run them with feedtop -c FILE.",
                      run->lesson->name);
    else
        buffer_add(&text, buffer_slice(&run->story));
    paragraph_draw(canvas, area, classroom->notice.status ? STYLE_WARNING : STYLE_STRONG,
                   buffer_string(&text));
    buffer_free(&text);
}

static struct area inset(struct area area) {
    return (struct area){area.x + 1, area.y, MAX(area.width - 2, 0), area.height};
}

void classroom_draw(const struct classroom *classroom, struct canvas *canvas) {
    struct area area = {MAX(canvas->width - WIDEST_PAGE, 0) / 2, 0, MIN(canvas->width, WIDEST_PAGE),
                        MIN(canvas->height, TALLEST_PAGE)};
    canvas_reset(canvas, canvas->width, canvas->height);
    if (!classroom->run.lesson) {
        draw_menu(classroom, canvas, area);
        return;
    }
    draw_header(classroom, pen_on(canvas, inset(area_take_top(&area, 1)), 0));
    struct pen keys = pen_on(canvas, area_take_bottom(&area, 1), 0);
    if (classroom->prompt.sign)
        prompt_draw_line(&classroom->prompt, (struct pen){canvas, keys.x + 1, keys.y, keys.end});
    else
        hints_draw(&keys,
                   classroom->shows_config
                       ? "←|back|n|next lesson|Esc|close|q|quit"
                       : "←→|step|space|play|r|reset|e|event|s|spike|l|late|g|gap|?|keys|q|quit",
                   0);
    if (classroom->shows_help) {
        draw_help(canvas, area);
        return;
    }
    draw_parameters(classroom, pen_on(canvas, inset(area_take_bottom(&area, 1)), 0));
    draw_story(classroom, canvas, inset(area_take_bottom(&area, STORY_HEIGHT)));
    if (classroom->shows_config) {
        draw_config(classroom, canvas, area);
        return;
    }
    draw_arrivals(&classroom->run, pen_on(canvas, inset(area_take_top(&area, 1)), 0));
    draw_picture(&classroom->run, canvas, area);
}
