/* The dashboard's engine on its own thread, and the changes of settings that replace it. */
#pragma once

#include "cli.h"

#include <pthread.h>
#include <sys/stat.h>

/* Something typed at the : line. It is applied again on top of each reload. */
struct edit {
    const char *feed;
    const char *option; /* or NULL for a rule */
    const char *text;
};

struct session {
    struct invocation *original;
    ARRAY(struct invocation *) later; /* each change's; sinks and views may still point into them */
    struct invocation *current, *fallback; /* the second is what ran before, or NULL */
    ARRAY(struct edit) edits;
    bool has_just_edited; /* the last change was an edit */
    struct arena arena;

    const char *config_path;   /* that is watched, or NULL */
    struct slice saved_config; /* the text of the last :save, until a change is made from it */
    bool has_saved;            /* so the flags and sources are in that file */
    struct slice last_written; /* by :save, and so not worth a backup */
    const char *backup;        /* of what the last :save replaced, or NULL */
    struct stat loaded, seen;
    timestamp look_at; /* on the steady clock */

    struct engine *engine;
    pthread_t thread;
    bool is_running, has_worked;
    struct error failure;
};

/* The invocation is settled. Call session_end whatever comes of it. */
bool session_begin(struct session *session, struct invocation *invocation, struct error *error);
/* If these fail, all is as it was. */
bool session_edit(struct session *session, struct edit edit, struct error *error);
bool session_undo(struct session *session, struct error *error);
/* `path` may be empty. The file that was written is then `config_path`. */
bool session_save(struct session *session, const char *path, bool overwrites, struct error *error);
/* Whether the config has changed and then kept still. It looks only when `look_at` has come. */
bool session_config_has_changed(struct session *session);
bool session_reload(struct session *session, struct error *error);
/* The engine has stopped by itself. If a change led to that, it is taken back, and `why` is set. */
bool session_recover(struct session *session, struct error *why);
/* Returns an exit status, or -1 with an error. */
int session_end(struct session *session, struct error *error);
