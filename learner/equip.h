/* Gives a model whose cascade is trained the rest of what a camera needs: the anchors, the
 * pre-trained committee and the verifier. */
#pragma once

#include "detector/model.h"
#include "learner/harvest.h"

/* `samples` trained the cascade, with the background in the order that it was mined. */
bool equip_model(Model *model, const Harvest *harvest, const Samples samples[SIDES],
                 const Samples *held_out, Error *error);
