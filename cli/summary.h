/* What `lichen run` prints about its outputs. */
#ifndef LICHEN_CLI_SUMMARY_H
#define LICHEN_CLI_SUMMARY_H

#include "ranking.h"

void print_summary(Outputs outputs, const Ranking *ranking);

/* The same as a JSON document. */
void write_summary(Outputs outputs, const Ranking *ranking);

#endif
