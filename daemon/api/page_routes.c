#include "daemon/api/routes.h"

const Route PAGE_ROUTES[] = {
    {0},
};
