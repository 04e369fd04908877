/* Changes to a model that often leave it valid enough to be planned and run. Each picks its own
 * place in the tree. */
#ifndef LICHEN_TESTS_ONNX_CHANGES_H
#define LICHEN_TESTS_ONNX_CHANGES_H

#include "onnx_tree.h"

/* ---- Of values ------------------------------------------------------------------------------ */

void change_integer(Tree *tree);
void change_real(Tree *tree);
void change_text(Tree *tree);
void change_version(Tree *tree);
void change_element(Tree *tree);
void change_size(Tree *tree);
void change_equal_sizes(Tree *tree);
void change_equal_types(Tree *tree);
void change_rank(Tree *tree);
void make_input_constant(Tree *tree);
void make_constant_input(Tree *tree);

/* A small one, one next to `old`, or one at the edge of some type or limit. */
int64_t draw_integer(Tree *tree, int64_t old);
uint64_t draw_real_bits(Tree *tree);

/* Adds an initializer that is a list of int64, or a scalar if `count` is negative. */
void add_integers(Tree *tree, Field *graph, lichen_string name, const int64_t *integers, int count);

/* ---- Of structure --------------------------------------------------------------------------- */

void drop_field(Tree *tree);
void repeat_field(Tree *tree);
void rewire(Tree *tree);
void add_operand(Tree *tree);
void add_output(Tree *tree);
void add_attribute(Tree *tree);
void change_operator(Tree *tree);
void insert_node(Tree *tree);
void reverse_operand(Tree *tree);
void transpose_input(Tree *tree);
void broadcast_inputs(Tree *tree);
void wrap_in_branch(Tree *tree);
void wrap_in_loop(Tree *tree);
void wrap_in_function(Tree *tree);

/* These take parts of another model. */
void graft_field(Tree *tree, Field *donor);
void append_model(Tree *tree, Field *donor);

#endif
