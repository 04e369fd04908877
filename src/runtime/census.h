/* Taking stock of a model's operators, so that one message can list all that are unsupported. */
#ifndef LICHEN_RUNTIME_CENSUS_H
#define LICHEN_RUNTIME_CENSUS_H

#include "runtime/import.h"

/* Start it as `{.import = import}`. */
typedef struct Census {
    Import *import;
    Table domains;
    LIST(struct CensusEntry *) entries;
} Census;

/* Counts `use.count` more of a kind, which is supported only if all its uses are. The texts last as
 * long as the model. `remark` may be NULL; it follows the name of an unsupported kind, in brackets.
 */
void lc_census_add(Census *census, lichen_operator_use use, const char *remark);

/* Lists the kinds in the description, and abandons if the options allow none that is unsupported.
 * `advice` may be NULL; it ends that message. */
void lc_census_finish(Census *census, const char *advice);

#endif
