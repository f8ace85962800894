/* feedtop report */
#include "feedtop/report/report.h"

#include "cli.h"
#include "feedtop/base/file.h"

#include <unistd.h>

static bool check_usage(const struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    const char *path = options->output.text;
    if (options->is_for_each && options->compared.given)
        return error_at(error, (struct place){0}, "choose one of --each and --compare");
    if (options->style && options->style != &output_json)
        return error_at(error, (struct place){.origin = "--as"}, "a report is HTML, or json");
    if (!path && (options->is_for_each || (isatty(STDOUT_FILENO) && !options->style)))
        return error_at(error, (struct place){0}, "say where the report goes, as in -o %s",
                        options->is_for_each ? "FOLDER" : "report.html");
    bool is_an_input = path && (invocation_reads(invocation, path) ||
                                (options->config.text && file_is_same(path, options->config.text)));
    return !is_an_input || error_at(error, options->output.place,
                                    "%s is one of the inputs, and would be overwritten", path);
}

int command_report(struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    if (!invocation_settle(invocation, error) || !check_usage(invocation, error))
        return -1;
    const char *path = options->output.text;
    bool wants_json = options->style || (path && slice_ends_with(slice_of(path), ".json"));
    struct report *report = report_new((struct report_plan){
        wants_json ? &report_json : &report_html, options->is_for_each, options->compared});
    struct output silence = {.style = &output_json, .descriptor = STDOUT_FILENO};
    struct engine_plan plan = invocation_plan(invocation);
    plan.output = &silence;
    plan.observer = report_observer(report);
    plan_show_progress(&plan);
    struct engine *engine = engine_new(plan, error);
    bool is_written =
        engine && run_until_signalled(engine, error) &&
        report_write(report, path && strcmp(path, "-") == 0 && !options->is_for_each ? NULL : path,
                     error);
    int status = is_written ? invocation_status(invocation, engine) : -1;
    report_free(report);
    if (engine)
        engine_free(engine);
    return status;
}
