#include "feedtop/data/connection.h"

#include <errno.h>
#include <unistd.h>

#define KEY(field, holds)                                                                          \
    { #field, offsetof(struct connection_settings, field), holds }

const struct connection_key connection_keys[] = {
    KEY(user, KEY_OF_TEXT),  KEY(password, KEY_OF_TEXT), KEY(ca, KEY_OF_PATH),
    KEY(cert, KEY_OF_PATH),  KEY(cert_key, KEY_OF_PATH), KEY(client_id, KEY_OF_TEXT),
    KEY(group, KEY_OF_TEXT), KEY(headers, KEY_OF_MAP),   KEY(properties, KEY_OF_MAP),
};

struct words connection_values(const struct connection_settings *settings,
                               const struct connection_key *key) {
    const void *field = (const char *)settings + key->offset;
    if (key->holds == KEY_OF_MAP)
        return *(const struct words *)field;
    return (struct words){field, ((const struct word *)field)->text != NULL};
}

bool connection_same(const struct connection_settings *a, const struct connection_settings *b) {
    TABLE_EACH (key, connection_keys) {
        struct words own = connection_values(a, key), other = connection_values(b, key);
        if (own.count != other.count)
            return false;
        ARRAY_EACH (word, &own) {
            const struct word *twin = words_find(other, word->text);
            if (!twin || (key->holds == KEY_OF_MAP && strcmp(word->value, twin->value) != 0))
                return false;
        }
    }
    return true;
}

static const char *copy_of(const char *text, struct arena *arena) {
    return text ? slice_copy(arena, slice_of(text)).data : NULL;
}

struct connection_settings connection_for(const struct connection_settings *settings,
                                          struct address address, struct arena *arena) {
    struct connection_settings copy = *settings;
    TABLE_EACH (key, connection_keys) {
        struct words values = connection_values(settings, key);
        void *field = (char *)&copy + key->offset;
        struct word *words = field;
        if (key->holds == KEY_OF_MAP)
            ((struct words *)field)->items = words = ARENA_NEW(arena, struct word, values.count);
        for (size_t i = 0; i < values.count; i++) {
            words[i] = values.items[i];
            words[i].text = copy_of(words[i].text, arena);
            words[i].value = copy_of(words[i].value, arena);
        }
    }
    if (address.user.size > 0)
        copy.user.text = address_decode(address.user, arena);
    if (address.password.data)
        copy.password.text = address_decode(address.password, arena);
    return copy;
}

bool connection_check(const struct connection_settings *settings, struct error *error) {
    TABLE_EACH (key, connection_keys) {
        struct words path = connection_values(settings, key);
        if (key->holds == KEY_OF_PATH && path.count > 0 && access(path.items->text, R_OK) != 0)
            return error_at(error, path.items->place, "%s: %s", word_shown(*path.items),
                            strerror(errno));
    }
    ARRAY_EACH (header, &settings->headers)
        if (strpbrk(header->text, "\r\n: ") || strpbrk(header->value, "\r\n"))
            return error_at(error, header->place, "a header is a name and a value on one line");
    return !settings->cert_key.text || settings->cert.text ||
           error_at(error, settings->cert_key.place, "cert_key goes with cert");
}
