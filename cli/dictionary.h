/* Things by name, until the command ends. A model may have a hundred thousand inputs. */
#ifndef LICHEN_CLI_DICTIONARY_H
#define LICHEN_CLI_DICTIONARY_H

typedef struct Dictionary Dictionary;

Dictionary *new_dictionary(void);

/* Copies the name, and replaces what it stood for. */
void dictionary_put(Dictionary *dictionary, const char *name, const void *item);

/* NULL if there is none. */
const void *dictionary_get(const Dictionary *dictionary, const char *name);

#endif
