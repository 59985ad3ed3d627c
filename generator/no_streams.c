// What stands for the standard streams in libkwhet's own copy of Lua. Distributions build static
// Lua for programs, so it reaches stdout in a way that a shared library cannot. Only `print` and
// the like use them, and the sandbox offers none of those.
#include <stdio.h>

FILE *const no_stream_in = NULL, *const no_stream_out = NULL, *const no_stream_error = NULL;
