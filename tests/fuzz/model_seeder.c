/* Linked into the unit tests of models, it saves each model that they load in the current folder.
 */
#include "feedtop/base/text.h"
#include "feedtop/model/model.h"
#include "fixture.h"

#include <inttypes.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
struct model *__real_model_load(struct slice pmml, const char *origin, struct error *error);
struct model *__wrap_model_load(struct slice pmml, const char *origin, struct error *error);

struct model *__wrap_model_load(struct slice pmml, const char *origin, struct error *error) {
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64, text_of(pmml).hash);
    REQUIRE(pmml.size > 8192 || file_save(name, pmml, error));
    return __real_model_load(pmml, origin, error);
}
// NOLINTEND(bugprone-reserved-identifier)
