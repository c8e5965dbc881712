#include "daemon/api/parameter.h"

#include "config/number.h"
#include "proto/json.h"

bool parameter_integer(const Request *request, const char *key, int64_t max, int64_t *number,
                       Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_integer(text, 1, max, number, error) ||
           error_prefix(error, "%s", key);
}

bool parameter_confidence(const Request *request, const char *key, double *number, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_real(text, 0, 1, number, error) || error_prefix(error, "%s", key);
}

bool parameter_time(const Request *request, const char *key, int64_t *time, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || time_from_text(text, time) ||
           error_set(error, "%s: expected a time such as 2030-01-31T18:00:00Z; write + as %%2B",
                     key);
}
