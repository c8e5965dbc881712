#include "detector/courtesy.h"

_Thread_local Courtesy thread_courtesy;
