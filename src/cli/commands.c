/* The commands, with all that the help, the man page and the completions say of them. */
#include "cli.h"
#include "feedtop/learn/learn.h"

#define READING_FLAGS "help config feed since until strict rejects memory threads"
#define WATCHING_FLAGS                                                                             \
    READING_FLAGS " alert tail replay snapshot size emit as fail_on dry_run deliver"

static struct words list_commands(struct arena *arena) {
    struct word *names = ARENA_NEW(arena, struct word, feedtop_manual.command_count);
    size_t count = 0;
    COMMAND_EACH (entry, &feedtop_manual)
        if (*entry->name)
            names[count++] = (struct word){entry->name, entry->summary};
    return (struct words){names, count};
}

static const struct command_entry commands[] = {
    {"", "[OPTIONS] SOURCE...", "the dashboard; it reads what is there, then follows",
     "The dashboard. It reads what is there, then follows. It acts as run when standard output is "
     "not a terminal. Press ? for its keys, and q to quit.",
     command_watch, WATCHING_FLAGS " version generate", .topics = list_commands,
     .takes_files = true,
     .examples = {{"see it at work, with no file of your own", "feedtop demo"},
                  {"watch a file as it grows, with a rule",
                   "feedtop pumps.csv --alert 'temp > 80'"},
                  {"watch a pipe", "tail -n +1 -f pumps.csv | feedtop"},
                  {"watch a broker", "feedtop 'mqtt://broker/home/#'"},
                  {"print the screen, for a ticket", "feedtop --snapshot pumps.csv"},
                  {"see one command's options and examples", "feedtop run --help"}}},
    {"run", "[OPTIONS] SOURCE...", "prints windows and alerts, with no screen",
     "Prints windows and alerts, and delivers to the sinks, with no screen. It ends at the end of "
     "input, unless -f is given.",
     command_run, WATCHING_FLAGS " follow store retention store_size", .takes_files = true,
     .examples = {{"hourly profiles, for a spreadsheet",
                   "feedtop run --window 1h --as csv pumps.csv > hourly.csv"},
                  {"the rows that pass a filter",
                   "feedtop run --where 'temp > 80' --emit rows pumps.csv"},
                  {"fail a script if a rule fires",
                   "feedtop run --alert 'temp > 200' --watches none --fail-on warning pumps.csv"},
                  {"run as a service, and keep history",
                   "feedtop run -f --store pumps.db -c pumps.yaml"}}},
    {"check", "[OPTIONS] SOURCE...", "prints all that was inferred, as a config",
     "Reads the input, and prints all that was given or inferred as a config that can be saved and "
     "reused. It delivers nothing, but for the test messages of --notify.",
     command_check, READING_FLAGS " alert graph notify", .takes_files = true,
     .examples = {{"start a config", "feedtop check pumps.csv > pumps.yaml"},
                  {"draw its pipeline", "feedtop check -c pumps.yaml --graph"},
                  {"test its sinks", "feedtop check -c pumps.yaml --notify"}}},
    {"report", "[OPTIONS] SOURCE... -o PATH", "writes the deep profile, as HTML or JSON",
     "Writes the deep profile: distributions, gaps, correlations and drift. It is one HTML file, "
     "or "
     "JSON if PATH ends in .json.",
     command_report, READING_FLAGS " alert output each compare fail_on", .takes_files = true,
     .examples = {{"one page, to hand on", "feedtop report pumps.csv -o pumps.html"},
                  {"one for each device and day",
                   "feedtop report pumps.csv --each --window 1d -o days/"},
                  {"two devices side by side",
                   "feedtop report pumps.csv --compare pump-07 pump-12 -o pair.html"}}},
    {"attach", "[OPTIONS] STORE", "the dashboard on a monitor's store, or on a group of workers",
     "The dashboard on a monitor that runs, or ran, with --store. STORE may also be the kafka:// "
     "topic to which a group of workers publishes, whose merged windows --emit and --as print.",
     command_attach, "help feed snapshot size emit as memory", "show sort trending properties ca",
     .takes_files = true,
     .examples = {{"look at a monitor", "feedtop attach pumps.db"},
                  {"print its screen", "feedtop attach pumps.db --snapshot"},
                  {"look at a group of workers", "feedtop attach kafka://broker/pump-summaries"}}},
    {"demo", "[OPTIONS] [NAME]", "simulated feeds in which things go wrong; demo list names them",
     "Opens the dashboard on simulated feeds in which things go wrong. It needs no files and no "
     "network. With no terminal it prints the screen at its 30th second.",
     command_demo, "help alert feed replay snapshot size emit as raw show_config seed",
     "key where derive keep window watches trending show sort", .topics = demo_names,
     .examples = {{"a fleet of pumps", "feedtop demo"},
                  {"the config behind a pattern", "feedtop demo sequences --show-config"},
                  {"a file to try things on", "feedtop demo --raw > pumps.csv"}}},
    {"learn", "[OPTIONS] [LESSON [SOURCE]]", "lessons on stream concepts, one event at a time",
     "Lessons on stream concepts, one event at a time. With no LESSON it opens a menu. With a "
     "SOURCE "
     "the lesson runs on that feed, and takes the feed options.",
     command_learn, "help snapshot size raw show_config seed column steps set",
     .topics = lesson_names, .takes_files = true,
     .examples = {{"the menu", "feedtop learn"},
                  {"a lesson on your own feed", "feedtop learn mean pumps.csv --column temp"},
                  {"the same page every time, for slides",
                   "feedtop learn dgim --seed 7 --steps 40 --snapshot"}}},
};

const struct manual feedtop_manual = {FEEDTOP_VERSION, commands, COUNT_OF(commands),
                                      &cli_option_table};
