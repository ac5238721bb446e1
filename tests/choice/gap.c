/* Makes a library need a function that nothing has. It calls that as it loads if FAKE_CALL_GAP is set. */
#include <stdlib.h>

__attribute__((visibility("default"))) void function_that_nothing_has(void);

__attribute__((constructor)) static void start(void)
{
    if (getenv("FAKE_CALL_GAP"))
        function_that_nothing_has();
}
