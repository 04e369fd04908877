#ifndef LICHEN_TOOLS_DL4J_MANUAL_H
#define LICHEN_TOOLS_DL4J_MANUAL_H

/* Prints the section of docs/operators.md on Deeplearning4j. */
void print_dl4j_classes(void);

#endif
