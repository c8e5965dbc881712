#include "base/yield.h"

_Thread_local YieldHook thread_yield_hook;
