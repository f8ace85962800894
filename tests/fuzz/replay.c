/* Gives a fuzz target each of the named files, with no need of libFuzzer. */
#include "fixture.h"

#include <fcntl.h>
#include <unistd.h>

/* Some of the cases once never ended. */
enum { PATIENCE_SECONDS = 60, LARGEST_CASE = 1 << 20 };

int main(int count, char **paths) {
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        struct buffer input = {0};
        int descriptor = open(paths[i], O_RDONLY | O_CLOEXEC);
        printf("[ REPLAY   ] %s\n", paths[i]);
        fflush(stdout);
        REQUIRE(descriptor >= 0 && file_read_at(descriptor, 0, LARGEST_CASE, &input));
        close(descriptor);
        alarm(PATIENCE_SECONDS);
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_slice(&input).data, input.size);
        buffer_free(&input);
    }
    return 0;
}
