// The data that a template names in its field `data`: a folder for each call, with a file of raw
// bytes, NAME.bin, for any of its arguments.
#ifndef KWHET_TUNER_CLI_TEMPLATE_DATA_H
#define KWHET_TUNER_CLI_TEMPLATE_DATA_H

#include "tuner/engine/user_data.h"

kw_status template_data_read(gen_template *t, user_data *data);

#endif
