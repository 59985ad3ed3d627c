// The images and samplers that a template describes, in OpenCL's terms.
#ifndef KWHET_RUNTIME_IMAGES_H
#define KWHET_RUNTIME_IMAGES_H

#include "generator/problem.h"
#include "runtime/opencl.h"

cl_image_format image_format_of(const gen_arg *arg);
// With `memory`, the image lies there, and its rows and slices start so many bytes apart.
kw_status image_create(cl_context context, const gen_arg *arg, void *memory, size_t row_pitch,
                       size_t slice_pitch, cl_mem *out);
// Fails unless the image has the argument's format and extents.
kw_status image_check(const gen_arg *arg, cl_mem image);

kw_status sampler_create(cl_context context, const gen_arg *arg, cl_sampler *out);
// Whether coordinates are normalized, the addressing mode and the filter, as OpenCL numbers them.
void sampler_properties(const gen_arg *arg, cl_uint out[3]);
// Fails unless it samples as the argument does.
kw_status sampler_check(const gen_arg *arg, cl_sampler sampler);

#endif
