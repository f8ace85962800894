/* What the keys do in the menu and in a lesson. */
#include "classroom.h"

enum { LATE_GAPS = 7, PAUSE_GAPS = 12, BURST = 8 };

static void step(struct classroom *classroom, int way) {
    size_t at = classroom->run.taken;
    if (way < 0 && classroom->shows_config)
        classroom->shows_config = false;
    else if (way > 0 || at > 0)
        classroom_go_to(classroom, way > 0 ? at + 1 : at - 1);
}

static void jump(struct classroom *classroom, int way) {
    classroom_go_to(classroom, way > 0 ? classroom_length(classroom) : 0);
}

static void play(struct classroom *classroom, int way) {
    classroom->is_playing ^= true;
    classroom->played_at = 0;
    if (classroom->is_playing)
        classroom_go_to(classroom, classroom->run.taken % classroom_length(classroom));
}

static void change_speed(struct classroom *classroom, int way) {
    classroom->speed = (size_t)CLAMP((int)classroom->speed + way, 0, SPEED_COUNT - 1);
}

static void reset(struct classroom *classroom, int way) {
    stream_restore(&classroom->run.stream);
    classroom->shows_config = false;
    run_replay(&classroom->run, 0);
}

static void choose_parameter(struct classroom *classroom, int way) {
    size_t count = run_parameter_count(&classroom->run);
    classroom->parameter = (classroom->parameter + (way > 0 ? 1 : count - 1)) % count;
}

static void change_parameter(struct classroom *classroom, int way) {
    struct run *run = &classroom->run;
    size_t index = classroom->parameter,
           last = parameter_choice_count(&run->lesson->parameters[index]) - 1;
    run->settings[index] = run_setting(
        run, index, (size_t)CLAMP((int)run->settings[index].choice + way, 0, (int)last));
    run_replay(run, run->taken);
}

static timestamp next_time(const struct run *run) {
    return run_now(run) + (run->taken > 0 ? run->stream.gap : 0);
}

/* What was to come waits for it, unless it is late. */
static void inject(struct classroom *classroom, struct event event) {
    struct run *run = &classroom->run;
    stream_insert(&run->stream, run->taken, event,
                  MAX(event.time + run->stream.gap - next_time(run), 0));
    classroom_go_to(classroom, run->taken + 1);
}

/* One like the last that has a value, in the first of the streams. */
static struct event typical_event(const struct run *run) {
    size_t index = MAX(run->taken, 1) - 1;
    while (index > 0 && run->stream.kind->value_name &&
           (run_event(run, index)->side > 0 || !is_reading(run_event(run, index)->value)))
        index--;
    struct event event = *run_event(run, index);
    event.time = next_time(run);
    return event;
}

static void inject_spike(struct classroom *classroom, int way) {
    const struct run *run = &classroom->run;
    struct event event = typical_event(run);
    double high = stream_quantile(&run->stream, 0.95),
           spread = high - stream_quantile(&run->stream, 0.25);
    if (run->stream.kind->value_name)
        event.value = high + (spread > 0 ? 2 * spread : 1);
    for (size_t times = run->lesson->spikes_in_bursts ? BURST : 1; times > 0;
         times--, event.time = next_time(run))
        inject(classroom, event);
}

static void remark_on_time(struct classroom *classroom) {
    if (classroom->run.lesson->ignores_time)
        error_set(&classroom->notice, "This algorithm never looks at the time, so a late row or a "
                                      "gap is a row like any other.");
}

static void inject_late_row(struct classroom *classroom, int way) {
    struct event event = typical_event(&classroom->run);
    event.time -= (LATE_GAPS + 1) * classroom->run.stream.gap;
    inject(classroom, event);
    remark_on_time(classroom);
}

static void inject_gap(struct classroom *classroom, int way) {
    struct event event = typical_event(&classroom->run);
    event.time += PAUSE_GAPS * classroom->run.stream.gap;
    inject(classroom, event);
    remark_on_time(classroom);
}

static void open_prompt(struct classroom *classroom, int way) {
    classroom->prompt = (struct prompt){':'};
    classroom->shows_config = false;
}

static void toggle_config(struct classroom *classroom, int way) {
    classroom->shows_config ^= true;
}

static void next_lesson(struct classroom *classroom, int way) {
    classroom_open(classroom, (classroom->chosen + 1) % LESSON_COUNT);
}

static void leave(struct classroom *classroom, int way) {
    if (classroom->shows_config)
        classroom->shows_config = false;
    else
        run_close(&classroom->run);
}

static void help(struct classroom *classroom, int way) {
    classroom->shows_help = true;
}

static void quit(struct classroom *classroom, int way) {
    classroom->is_dismissed = true;
}

/* A presenter's remote sends the page keys. */
/* clang-format off */
const struct classroom_key classroom_keys[] = {
    {{INPUT_RIGHT, '.', INPUT_ENTER, INPUT_PAGE_DOWN},  step,             1,  "→ Enter PgDn", "the next event"},
    {{INPUT_LEFT, ',', INPUT_BACKSPACE, INPUT_PAGE_UP}, step,             -1, "← PgUp",       "back by one"},
    {{INPUT_HOME},                                      jump,             -1, "Home End",     "the start, or the last event"},
    {{INPUT_END, 'G'},                                  jump,             1},
    {{' '},                                             play,             0,  "space",        "play or pause"},
    {{'+', '='},                                        change_speed,     1,  "+ -",          "faster or slower"},
    {{'-'},                                             change_speed,     -1},
    {{'r'},                                             reset,            0,  "r",            "start again, without the events that you added"},
    {{INPUT_TAB},                                       choose_parameter, 1,  "Tab",          "choose a parameter"},
    {{INPUT_BACK_TAB},                                  choose_parameter, -1},
    {{INPUT_UP, 'k'},                                   change_parameter, 1,  "↑ ↓",          "change it, and see the same events under it"},
    {{INPUT_DOWN, 'j'},                                 change_parameter, -1},
    {{'e', ':'},                                        open_prompt,      0,  "e",            "type in an event of your own"},
    {{'s'},                                             inject_spike,     0,  "s",            "inject a spike, or a burst of one item"},
    {{'l'},                                             inject_late_row,  0,  "l",            "inject a late row"},
    {{'g'},                                             inject_gap,       0,  "g",            "inject a gap"},
    {{'c'},                                             toggle_config,    0,  "c",            "the config that does this on a real feed"},
    {{'n'},                                             next_lesson,      0,  "n",            "the next lesson"},
    {{INPUT_ESCAPE},                                    leave,            0,  "Esc",          "the menu"},
    {{'?', INPUT_HELP},                                 help},
    {{'q'},                                             quit,             0,  "q",            "quit"},
};
/* clang-format on */

const size_t classroom_key_count = COUNT_OF(classroom_keys);

static void press_in_prompt(struct classroom *classroom, uint32_t key) {
    struct prompt *prompt = &classroom->prompt;
    struct event event = typical_event(&classroom->run);
    if (key != INPUT_ENTER && key != INPUT_ESCAPE) {
        prompt_edit(prompt, key);
        return;
    }
    prompt->sign = '\0';
    if (key == INPUT_ENTER && *prompt->text &&
        stream_parse_event(&classroom->run.stream, prompt->text, &event, &classroom->notice))
        inject(classroom, event);
}

static void press_in_menu(struct classroom *classroom, struct keystroke keystroke) {
    uint32_t key = keystroke.key;
    size_t clicked = (size_t)(keystroke.y - MENU_TOP);
    if (key == INPUT_DOWN || key == 'j' || key == INPUT_UP || key == 'k')
        classroom->chosen =
            (classroom->chosen + (key == INPUT_DOWN || key == 'j' ? 1 : LESSON_COUNT - 1)) %
            LESSON_COUNT;
    else if (key == INPUT_ENTER || key == INPUT_RIGHT || key == ' ')
        classroom_open(classroom, classroom->chosen);
    else if (key == INPUT_CLICK && clicked < LESSON_COUNT)
        classroom_open(classroom, clicked);
    classroom->is_dismissed = key == 'q';
}

static void press_in_lesson(struct classroom *classroom, uint32_t key) {
    TABLE_EACH (entry, classroom_keys) {
        TABLE_EACH (own, entry->keys) {
            if (*own != key)
                continue;
            classroom->is_playing &= entry->act == play || entry->act == change_speed ||
                                     entry->act == choose_parameter ||
                                     entry->act == change_parameter;
            entry->act(classroom, entry->way);
            return;
        }
    }
}

void classroom_press(struct classroom *classroom, struct keystroke keystroke) {
    bool closes_help = classroom->shows_help && keystroke.key != 'q';
    classroom->notice.status = EXIT_DONE;
    classroom->shows_help = false;
    if (!classroom->run.lesson)
        press_in_menu(classroom, keystroke);
    else if (classroom->prompt.sign)
        press_in_prompt(classroom, keystroke.key);
    else if (!closes_help && keystroke.key != 0)
        press_in_lesson(classroom, keystroke.key);
}
