/* The one export of the rewriter's module. */
#include "rewrite/front.h"

int main(int count, char **arguments);

__attribute__((visibility("default"))) int rewriter_enter(const char *clang, const char *headers, int count,
                                                          char **arguments)
{
    front_clang = clang;
    front_clang_headers = headers;
    return main(count, arguments);
}
