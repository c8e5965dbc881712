#include "daemon/api/handler.h"

Fleet *fleet_of(const Request *request)
{
    return daemon_fleet(request->context);
}

const Services *services_of(const Request *request)
{
    return api_services(daemon_api(request->context));
}

json_t *fleet_to_json(const Fleet *fleet)
{
    json_t *list = json_array();
    const Camera *camera;
    for (int i = 0; (camera = fleet_camera(fleet, i)); i++) {
        CameraStatus status = camera_status(camera);
        json_array_append_new(list, camera_to_json(&status));
    }
    return json_pack("{so}", "cameras", list);
}

Reply no_such_camera(const Request *request)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no camera %s", request->name);
}

Reply not_stored(const Error *error)
{
    return reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "not_stored", "nothing has changed: %s",
                       error->message);
}
