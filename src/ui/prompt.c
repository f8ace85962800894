/* The line that is typed after / or :, with readline's commonest keys, history and completion. */
#include "feedtop/base/utf8.h"
#include "screen.h"

#include <stdio.h>

#define CONTROL(letter) ((letter)&0x1F)

static char *filter_of(struct ui *ui) {
    return ui->request.filters[screens[ui->request.screen]->filter];
}

/* Nothing changes if the line would be too long. */
static void replace(struct prompt *prompt, size_t start, size_t end, struct slice text) {
    size_t tail = strlen(prompt->text + end) + 1;
    if (start + text.size + tail > sizeof prompt->text)
        return;
    memmove(prompt->text + start + text.size, prompt->text + end, tail);
    memcpy(prompt->text + start, text.data, text.size);
    prompt->cursor = start + text.size;
}

static void set_line(struct prompt *prompt, const char *text) {
    replace(prompt, 0, strlen(prompt->text), slice_of(text));
}

void prompt_open(struct ui *ui, char sign) {
    ui->prompt.sign = sign;
    ui->prompt.recalled = 0;
    ui->request.wants_words = true;
    set_line(&ui->prompt, sign == '/' ? filter_of(ui) : "");
}

static size_t character_before(const struct prompt *prompt) {
    return prompt->cursor ? utf8_first(slice_of(prompt->text), prompt->cursor - 1).size : 0;
}

static size_t character_after(const struct prompt *prompt) {
    struct slice rest = slice_of(prompt->text + prompt->cursor);
    if (rest.size > 0)
        utf8_take(&rest);
    return (size_t)(rest.data - prompt->text);
}

static size_t word_before(const struct prompt *prompt) {
    size_t start = slice_trim((struct slice){prompt->text, prompt->cursor}).size;
    while (start > 0 && prompt->text[start - 1] != ' ')
        start--;
    return start;
}

static void recall(struct prompt *prompt, int step) {
    int line = prompt->recalled + step;
    while (line > 0 && line <= HISTORY_LINES && prompt->history[line - 1][0] != prompt->sign)
        line += step;
    if (line < 0 || line > HISTORY_LINES)
        return;
    prompt->recalled = line;
    set_line(prompt, line > 0 ? prompt->history[line - 1] + 1 : "");
}

static void remember(struct prompt *prompt) {
    if (!*prompt->text || (prompt->history[0][0] == prompt->sign &&
                           strcmp(prompt->history[0] + 1, prompt->text) == 0))
        return;
    memmove(prompt->history + 1, prompt->history, sizeof prompt->history - sizeof *prompt->history);
    prompt->history[0][0] = prompt->sign;
    memcpy(prompt->history[0] + 1, prompt->text, sizeof prompt->text);
}

/* Adds what all the choices share or, if that is nothing, takes the first. */
static void complete(struct prompt *prompt, const struct view *view) {
    struct completion completion = completion_find(prompt, view);
    struct slice rest = buffer_slice(&completion.choices), first = slice_cut(&rest, '\n'),
                 shared = first;
    while (rest.size > 0)
        for (struct slice choice = slice_cut(&rest, '\n');
             !slice_equal(slice_first(choice, shared.size), shared);)
            shared = utf8_first(shared, shared.size - 1);
    if (first.size > 0)
        replace(prompt, completion.start, prompt->cursor,
                shared.size > prompt->cursor - completion.start ? shared : first);
    completion_free(&completion);
}

void prompt_edit(struct prompt *prompt, uint32_t key) {
    size_t cursor = prompt->cursor, end = strlen(prompt->text);
    const struct {
        uint32_t keys[2];
        size_t to;
        bool deletes;
    } moves[] = {
        {{INPUT_LEFT, CONTROL('B')}, character_before(prompt)},
        {{INPUT_RIGHT, CONTROL('F')}, character_after(prompt)},
        {{INPUT_HOME, CONTROL('A')}, 0},
        {{INPUT_END, CONTROL('E')}, end},
        {{INPUT_BACKSPACE}, character_before(prompt), true},
        {{INPUT_DELETE, CONTROL('D')}, character_after(prompt), true},
        {{CONTROL('W')}, word_before(prompt), true},
        {{CONTROL('U')}, 0, true},
        {{CONTROL('K')}, end, true},
    };
    TABLE_EACH (move, moves) {
        if (move->keys[0] != key && move->keys[1] != key)
            continue;
        prompt->cursor = move->to;
        if (move->deletes)
            replace(prompt, MIN(cursor, move->to), MAX(cursor, move->to), slice_of(""));
        return;
    }
    struct buffer character = {0};
    if (key < INPUT_UP && utf8_width(key) >= 0)
        utf8_add(&character, key);
    replace(prompt, cursor, cursor, buffer_slice(&character));
    buffer_free(&character);
}

bool prompt_press(const struct press *press) {
    struct ui *ui = press->ui;
    struct prompt *prompt = &ui->prompt;
    uint32_t key = press->keystroke.key;
    char sign = prompt->sign;
    /* While a filter is typed, the arrows go on moving through what matches. */
    if (sign == '/' && *prompt->text && prompt->recalled == 0 &&
        (key == INPUT_UP || key == INPUT_DOWN))
        return false;
    bool closes =
        key == INPUT_ENTER || key == INPUT_ESCAPE || (key == INPUT_BACKSPACE && !*prompt->text);
    if (key == INPUT_ENTER)
        remember(prompt);
    else if (key == INPUT_ESCAPE)
        set_line(prompt, "");
    else if (key == INPUT_UP || key == INPUT_DOWN)
        recall(prompt, key == INPUT_UP ? 1 : -1);
    else if (key == INPUT_TAB)
        complete(prompt, press->frame.view);
    else
        prompt_edit(prompt, key);
    if (sign == '/')
        memcpy(filter_of(ui), prompt->text, TYPED_SIZE);
    if (closes) {
        prompt->sign = '\0';
        ui->request.wants_words = false;
    }
    if (closes && sign == ':')
        command_line_run(press, prompt->text);
    return true;
}

static void draw_advice(const struct frame *frame, struct pen pen) {
    const struct prompt *prompt = &frame->ui->prompt;
    struct completion completion = completion_find(prompt, frame->view);
    struct slice help = slice_of(completion.help ? completion.help : "");
    canvas_fill(frame->canvas, (struct area){0, pen.y, pen.end, 1}, ' ', STYLE_PLAIN);
    for (struct slice rest = buffer_slice(&completion.choices);
         rest.size > 0 && pen_room(&pen) > 0;) {
        struct slice choice = slice_trim(slice_cut(&rest, '\n'));
        pen_printf(&pen, STYLE_ACCENT, "%.*s  ", SLICE_ARGS(choice));
    }
    help = slice_cut(&help, '\n');
    struct slice usage = slice_cut(&help, '\t');
    if (completion.choices.size == 0 && usage.size > 0)
        pen_printf(&pen, STYLE_FAINT, "%.*s: %.*s", SLICE_ARGS(slice_trim(usage)),
                   SLICE_ARGS(help));
    else if (completion.choices.size == 0 && prompt->sign == '/' && frame->view->filter_fault)
        message_draw(frame->canvas, pen.y + 1, STYLE_WARNING, frame->view->filter_fault);
    else if (completion.choices.size == 0 && prompt->sign == '/')
        pen_text(&pen, STYLE_FAINT,
                 "Text, or a condition such as temp > 80. Enter keeps it, and Esc clears it.");
    completion_free(&completion);
}

void prompt_draw(const struct frame *frame) {
    struct pen pen = {frame->canvas, 1, frame->canvas->height - 1, frame->canvas->width};
    draw_advice(frame, (struct pen){pen.canvas, pen.x, pen.y - 1, pen.end});
    prompt_draw_line(&frame->ui->prompt, pen);
}

void prompt_draw_line(const struct prompt *prompt, struct pen pen) {
    struct slice before = {prompt->text, prompt->cursor};
    size_t after = character_after(prompt);
    while (before.size > 0 && (int)utf8_visible_width(before) > pen_room(&pen) - 4)
        utf8_take(&before);
    pen_printf(&pen, STYLE_STRONG, "%c%.*s", prompt->sign, SLICE_ARGS(before));
    pen_printf(&pen, STYLE_SELECTED, "%-1.*s", (int)(after - prompt->cursor),
               prompt->text + prompt->cursor);
    pen_text(&pen, STYLE_STRONG, prompt->text + after);
}
