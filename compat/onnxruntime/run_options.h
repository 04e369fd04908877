/* Run options, through which one thread stops the runs of others. */
#ifndef LICHEN_ORT_RUN_OPTIONS_H
#define LICHEN_ORT_RUN_OPTIONS_H

#include "types.h"

/* Runs the session until it ends or the options, which may be NULL, terminate it. */
OrtStatus *lc_ort_run_stoppably(lichen_session *session, OrtRunOptions *options);

OrtStatus *CreateRunOptions(OrtRunOptions **out);
void ReleaseRunOptions(OrtRunOptions *options);
OrtStatus *RunOptionsSetTerminate(OrtRunOptions *options);
OrtStatus *RunOptionsUnsetTerminate(OrtRunOptions *options);
OrtStatus *RunOptionsSetRunLogVerbosityLevel(OrtRunOptions *options, int level);
OrtStatus *RunOptionsGetRunLogVerbosityLevel(const OrtRunOptions *options, int *out);
OrtStatus *RunOptionsSetRunLogSeverityLevel(OrtRunOptions *options, int level);
OrtStatus *RunOptionsGetRunLogSeverityLevel(const OrtRunOptions *options, int *out);
OrtStatus *RunOptionsSetRunTag(OrtRunOptions *options, const char *tag);
OrtStatus *RunOptionsGetRunTag(const OrtRunOptions *options, const char **out);
OrtStatus *AddRunConfigEntry(OrtRunOptions *options, const char *key, const char *value);
const char *GetRunConfigEntry(const OrtRunOptions *options, const char *key);

#endif
