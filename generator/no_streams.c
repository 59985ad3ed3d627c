// Stand-ins for the standard streams in libkwhet's own copy of Lua. Distributions compile static
// Lua for executables, so it refers to stdout in a way that cannot be linked into a shared library.
// Only `print` and the like use the streams, and the sandbox offers none of those.
#include <stdio.h>

FILE *const no_stream_in = NULL, *const no_stream_out = NULL, *const no_stream_error = NULL;
