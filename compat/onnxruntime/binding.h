/* IoBinding: the arguments of a run, kept for the next. */
#ifndef LICHEN_ORT_BINDING_H
#define LICHEN_ORT_BINDING_H

#include "types.h"

OrtStatus *CreateIoBinding(OrtSession *session, OrtIoBinding **out);
void ClearBoundInputs(OrtIoBinding *binding);
void ClearBoundOutputs(OrtIoBinding *binding);
void ReleaseIoBinding(OrtIoBinding *binding);
OrtStatus *BindInput(OrtIoBinding *binding, const char *name, OrtValue *value);
OrtStatus *BindOutput(OrtIoBinding *binding, const char *name, OrtValue *value);
OrtStatus *BindOutputToDevice(OrtIoBinding *binding, const char *name, const OrtMemoryInfo *info);
OrtStatus *RunWithBinding(OrtSession *session, OrtRunOptions *options, OrtIoBinding *binding);
OrtStatus *GetBoundOutputNames(const OrtIoBinding *binding, OrtAllocator *allocator, char **buffer,
                               size_t **lengths, size_t *count);
OrtStatus *GetBoundOutputValues(const OrtIoBinding *binding, OrtAllocator *allocator,
                                OrtValue ***values, size_t *count);

#endif
