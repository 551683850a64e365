#include "base/standby.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

struct standby {
    pthread_t thread;
    pthread_barrier_t meeting; /* before each piece of work, and after it */
    void (*work)(void *state); /* NULL ends the thread */
    void *state;
};

static void *stand_by(void *argument)
{
    struct standby *standby = argument;

    for (;;) {
        pthread_barrier_wait(&standby->meeting);
        if (!standby->work)
            return NULL;
        standby->work(standby->state);
        pthread_barrier_wait(&standby->meeting);
    }
}

static void end_standby(void *argument)
{
    struct standby *standby = argument;

    standby->work = NULL;
    pthread_barrier_wait(&standby->meeting);
    pthread_join(standby->thread, NULL);
    pthread_barrier_destroy(&standby->meeting);
}

struct standby *standby_start(struct arena *arena, int niceness)
{
    struct standby *standby = ARENA_NEW(arena, struct standby);
    const id_t self = (id_t)gettid(); /* on Linux, each thread has a priority of its own */

    pthread_barrier_init(&standby->meeting, NULL, 2);
    if (pthread_create(&standby->thread, NULL, stand_by, standby) != 0) {
        pthread_barrier_destroy(&standby->meeting);
        return NULL;
    }
    arena_on_free(arena, end_standby, standby);
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + niceness);
    /* A nice thread that wakes still takes the processor from others, but a batch thread waits. */
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    return standby;
}

void standby_run(struct standby *standby, void (*work)(void *state), void *state)
{
    if (!standby) {
        work(state);
        return;
    }
    standby->work = work;
    standby->state = state;
    pthread_barrier_wait(&standby->meeting);
    pthread_barrier_wait(&standby->meeting);
}
