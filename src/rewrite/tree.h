/* libclang's cursors as a tree that can be walked in any order, with each node's stretch of the text. */
#ifndef CLUTCH_REWRITE_TREE_H
#define CLUTCH_REWRITE_TREE_H

#include "rewrite/front.h"
#include "tools/device/kernels/protocol.h"

struct node {
    CXCursor cursor;
    enum CXCursorKind kind;
    CXType type;         /* canonical */
    unsigned start, end; /* offsets in tree_text */
    unsigned number;     /* its own, for the names of temporaries */
    struct node *parent, *first, *last, *next;
};

/* The preprocessed program. */
extern const char *tree_text;

/* The root's children are the program's own declarations. */
struct node *tree_build(CXTranslationUnit unit, const char *text);
/* Calls `visit` for the node and all below it, parents first, but not for the operand of a sizeof. */
void tree_walk(struct node *node, void (*visit)(struct node *node, void *context), void *context);

/* Adds a stretch of the text, without the line markers. */
void tree_copy(struct text *out, unsigned start, unsigned end);
const char *node_text(const struct node *node);
const char *node_name(const struct node *node);
/* The offset of the name that a declaration declares, or of the declaration that an expression refers to.
 * 0 for what the program did not declare. */
unsigned node_declared_at(const struct node *node);
/* The first offset from this one that holds neither a blank nor part of a directive. */
unsigned tree_skip_blanks(unsigned offset);

/* The operator of a unary or binary expression, and otherwise "". */
const char *node_operator(const struct node *node);
bool node_is_operator(const struct node *node, enum CXCursorKind kind, const char *operators);
bool node_is_implicit_cast(const struct node *node);
/* `v.xy`, `p->xy` or `v[i]` of a vector. */
bool node_is_component(const struct node *node);
struct node *node_without_parentheses(const struct node *node);
struct node *node_without_implicit_casts(const struct node *node);
/* Of a variable's declaration, or NULL. */
struct node *node_initializer(const struct node *node);
/* Of an `if` or a loop, or NULL. */
struct node *node_condition(const struct node *statement);
/* Of a call; NULL past the last. */
struct node *node_argument(const struct node *call, unsigned index);
bool node_is_constant(const struct node *node, long long *value);

/* libclang shows a parameter that was written as an array, and all that comes of it, as an array. These know
 * better. */
bool node_is_array(const struct node *node);
bool node_is_pointer(const struct node *node);
/* What a pointer points to, or an array holds, with its typedefs. */
CXType node_pointee(const struct node *node);
enum parameter_kind node_pointee_space(const struct node *node);

bool type_is_vector(CXType type);
/* Whether equal values of it may differ in their bytes. */
bool type_has_padding(CXType type);
bool type_is_image(CXType type);
enum parameter_kind type_space(CXType type);
/* 0 if it has none. */
unsigned long long type_size(CXType type);
unsigned type_alignment(CXType type);

#endif
