/* Deeplearning4j models, as its ModelSerializer writes them. docs/dl4j.md describes the format. */
#ifndef LICHEN_DL4J_DL4J_H
#define LICHEN_DL4J_DL4J_H

#include "runtime/import.h"

/* Takes every zip archive, and Deeplearning4j's other files, to say what they are. */
bool lc_dl4j_recognize(const FileContent *content);

void lc_dl4j_import(Import *import);

#endif
