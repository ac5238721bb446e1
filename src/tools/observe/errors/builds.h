#include "tools/report/builds.h"
