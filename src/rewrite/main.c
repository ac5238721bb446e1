#include "rewrite/modes.h"

#include "base/keep.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    const char *mode = count == 3 ? arguments[1] : "";
    int status = 2;
    if (count == 2 && strcmp(arguments[1], "--version") == 0)
        status = puts("clutch-rewrite " CLUTCH_VERSION) < 0;
    else if (strcmp(mode, "checks") == 0)
        status = checks_main(arguments[2]);
    else if (strcmp(mode, "like") == 0 && like_main)
        status = like_main(arguments[2]);
    else
        fputs("clutch-rewrite reads the source of kernels for `clutch check`, which runs it when it is "
              "needed.\n",
              stderr);
    if (keep_ran_out())
        fputs("out of memory\n", stderr);
    return fflush(stdout) != 0 || ferror(stdout) || keep_ran_out() ? 1 : status;
}
