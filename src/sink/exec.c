/* Runs a program for each alert or row, with no shell. Its standard input has the line of JSON. */
#include "feedtop/base/number.h"
#include "feedtop/base/process.h"
#include "sink.h"

#include <unistd.h>

#define TIME_LIMIT (30 * SECOND)

static bool has_field(const char *template) {
    const char *brace = strchr(template, '{');
    return brace && (brace[1] != '{' || has_field(brace + 2));
}

/* The argument that a shell would run, or NULL. */
static const struct word *find_script(const struct words *command) {
    bool has_shell = false;
    for (size_t i = 0; i + 1 < command->count; i++) {
        const char *text = command->items[i].text, *slash = strrchr(text, '/');
        if (has_shell && text[0] == '-' && text[1] != '-' && strchr(text, 'c'))
            return &command->items[i + 1];
        has_shell = (has_shell && text[0] == '-') ||
                    slice_among(slice_of(slash ? slash + 1 : text), "sh ash bash dash ksh zsh");
    }
    return NULL;
}

static bool exec_check(const struct sink_settings *settings, struct error *error) {
    const struct words *command = &settings->command;
    if (command->count == 0 || strchr(command->items[0].text, '{'))
        return error_at(
            error, settings->place,
            "exec takes a list that starts with a fixed program, as in [./set-fan, \"{key}\"]");
    const struct word *script = find_script(command);
    return !script || !has_field(script->text) ||
           error_at(error, script->place,
                    "the shell would run text from the feed; pass it as an argument, as in [sh, "
                    "-c, 'echo \"$1\"', sh, \"{key}\"]");
}

/* Text from a feed may not become an option, and after -- nothing is one. */
static bool check_arguments(const struct words *command, const char **arguments,
                            struct error *error) {
    const struct word *script = find_script(command);
    for (size_t i = 1; i < command->count && strcmp(command->items[i].text, "--") != 0 &&
                       &command->items[i] != script;
         i++) {
        double number;
        if (command->items[i].text[0] == '{' && arguments[i][0] == '-' && arguments[i][1] &&
            !number_parse(slice_of(arguments[i]), &number))
            return error_set(
                error,
                "%s would take \"%.100s\" for an option; put -- before it, or write --name=%s",
                arguments[0], arguments[i], command->items[i].text);
    }
    return true;
}

static void exec_pack(struct packer *packer) {
    pack_printed(packer, &output_json);
    for (size_t i = 1; i < packer->settings->command.count; i++)
        pack_template(packer, packer->settings->command.items[i].text, buffer_add);
}

static enum net_outcome await(struct sink *sink, struct process *process, const char *program,
                              struct error *error) {
    timestamp deadline = steady_clock() + TIME_LIMIT;
    bool has_ended;
    while (!(has_ended = process_has_ended(process, 100 * MILLISECOND)) &&
           steady_clock() < deadline && !atomic_load(&sink->is_cancelled))
        continue;
    struct buffer fault = {0}, complaint = {0};
    if (!has_ended)
        buffer_printf(&fault, "did not end within %s", duration_label(TIME_LIMIT).text);
    bool has_failed = !has_ended || process_describe_failure(process, &fault);
    const char *colon = process_take_complaint(process, &complaint) ? ": " : "";
    error_set(error, "%s %s%s%s", program, buffer_string(&fault), colon, buffer_string(&complaint));
    buffer_free(&fault);
    buffer_free(&complaint);
    process_stop(process);
    return has_failed ? NET_FAILED : NET_DONE;
}

static enum net_outcome exec_send(struct sink *sink, struct parcel_list parcels,
                                  struct error *error) {
    const struct words *command = &sink->settings.command;
    struct slice contents = parcels.items[0]->contents, line = parcel_take_field(&contents);
    const char **arguments = NEW_ARRAY(const char *, command->count + 1);
    arguments[0] = command->items[0].text;
    for (size_t i = 1; i < command->count; i++)
        arguments[i] = parcel_take_field(&contents).data;
    struct scratch_file input = {0};
    struct process process;
    enum net_outcome outcome = NET_FAILED;
    if (!check_arguments(command, arguments, error))
        outcome = NET_REFUSED;
    else if (scratch_append(&input, line, error) && lseek(input.descriptor, 0, SEEK_SET) == 0)
        outcome =
            process_start(&process, arguments, sink->settings.folder, input.descriptor, -1, error)
                ? await(sink, &process, arguments[0], error)
                : NET_REFUSED;
    scratch_close(&input);
    free(arguments);
    return outcome;
}

/* A program that always fails on one message must not hold up the rest for ever. */
const struct sink_kind sink_exec = {
    .name = "exec",
    .keys = "",
    .most_attempts = 8,
    .check = exec_check,
    .pack = exec_pack,
    .send = exec_send,
};
