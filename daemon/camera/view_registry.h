/* Which folder of state (zones, switches, corrections, learning) belongs to which camera.
 *
 * State belongs to a view: what a camera looks at. A view is known by its source, and when that has
 * changed, by the perceptual hashes of its pictures. Folders are never moved or deleted, so a view
 * that no camera has waits for its return. For the loop's thread, except where it says otherwise.
 */
#pragma once

#include "config/config.h"
#include "daemon/camera/perceptual_hash.h"
#include "daemon/util/work_queue.h"

typedef struct CameraView CameraView;
typedef struct ViewRegistry ViewRegistry;

/* Any thread; waits on the disk. A list that cannot be used is logged and set aside. */
ViewRegistry *view_registry_read(const char *storage);

/* Accepts NULL. */
void view_registry_free(ViewRegistry *registry);

/* Has the work queue write the list, if it has changed. A failure is logged. */
void view_registry_store(ViewRegistry *registry, WorkQueue *work_queue);

typedef struct {
    const CameraConfig *config;
    const PerceptualHash *seen; /* since it last connected; NULL before it has a picture */
    CameraView *view;           /* NULL at first */
} ViewClaim;

/* Gives each camera a view of its own, which may be a new one. */
void view_registry_assign(ViewRegistry *registry, ViewClaim *claims, int count);

/* Once the cameras run on those views. Notes their names and sources, and logs each change. */
void view_registry_confirm(ViewRegistry *registry, const ViewClaim *claims, int count);

/* Remembers another look, such as the night's, of the view that this camera has. */
void view_registry_add_hash(ViewRegistry *registry, const CameraConfig *config,
                            const PerceptualHash *seen);

/* The folder inside the view's in which a camera learns with a model of this checksum; g_free it.
 * Another model or method gets another, so nothing learned is applied to the wrong one. */
char *view_learned_folder(const ViewRegistry *registry, const ViewClaim *claim,
                          uint32_t model_checksum);
