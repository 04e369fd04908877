/* A forked child has only the thread that forked, so a lock that another held would stay held. */
#ifndef LICHEN_OS_FORK_H
#define LICHEN_OS_FORK_H

/* A fork waits while any thread is between these two. They do not nest, and nothing between them
 * may call the host's code. */
void lc_os_hold_forks(void);
void lc_os_allow_forks(void);

#endif
