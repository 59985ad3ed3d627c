// A template's parameters and constraints at one shape, as a space.
#ifndef KWHET_GENERATOR_TEMPLATE_SPACE_H
#define KWHET_GENERATOR_TEMPLATE_SPACE_H

#include "generator/space.h"
#include "generator/template.h"

// `t` must outlive the space. Call space_free whatever the outcome.
kw_status template_space_create(gen_template *t, const char *shape, space *out);

// The point of a JSON configuration, which may break a constraint. What it leaves out comes from
// the default. KW_INVALID if it names a parameter or value that the template lacks.
kw_status template_space_point(space *s, const char *config, point *out);
// The valid point closest to the default. Fails, naming a constraint, if there is none.
kw_status template_space_default(space *s, point *out);

#endif
