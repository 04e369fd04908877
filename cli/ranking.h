/* The classes with the highest scores.
 *
 * The classes lie along a tensor's last axis, not counting trailing axes of size 1. Any axes before
 * it make rows, which are ranked one by one. */
#ifndef LICHEN_CLI_RANKING_H
#define LICHEN_CLI_RANKING_H

#include "json.h"
#include "labels.h"
#include "outputs.h"

typedef struct Ranking {
    size_t top;    /* How many to show; 0 for none. */
    Labels labels; /* May be empty. */
} Ranking;

/* With labels, only a tensor with that many classes is ranked. */
bool is_ranked(const Ranking *ranking, const lichen_value *value);

/* Fails if a ranking was asked for and no output suits it. */
void check_ranking(const Ranking *ranking, Outputs outputs);

void print_ranking(const Ranking *ranking, const lichen_value *scores);

/* Adds "top" to the open object: an array of the best classes for each row. */
void write_ranking(Json *json, const Ranking *ranking, const lichen_value *scores);

#endif
