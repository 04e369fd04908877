#include "os/thread.h"

#include "os/os.h"
#include "os/windows/system.h"

#include <process.h>

static unsigned __stdcall enter_thread(void *argument) {
    Thread *thread = argument;
    thread->function(thread->argument);
    return 0;
}

bool lc_os_thread_start(Thread *thread, void (*function)(void *argument), void *argument) {
    *thread = (Thread){.function = function, .argument = argument};
    thread->wake_event = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (thread->wake_event == NULL) {
        return false;
    }
    thread->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK_BYTES, enter_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle == NULL) {
        CloseHandle(thread->wake_event);
        return false;
    }
    return true;
}

void lc_os_thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    CloseHandle(thread->wake_event);
}

void lc_os_thread_sleep(Thread *thread) {
    WaitForSingleObject(thread->wake_event, INFINITE);
}

void lc_os_thread_wake(Thread *thread) {
    SetEvent(thread->wake_event);
}

void lc_os_thread_yield(void) {
    SwitchToThread();
}

/* Windows has no fork. */
bool lc_os_call_in_forked_children(void (*handler)(void)) {
    (void)handler;
    return true;
}
