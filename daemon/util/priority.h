/* Lowers a thread's scheduling priority. It has its own file because the kernel's scheduling header
 * clashes with pthread.h. */
#pragma once

/* Has the calling thread give way to the others, without starving it. */
void priority_lower(void);
