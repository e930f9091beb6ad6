/* The game for generated and hand-written C. `benchmarks/compiled.py` says what a host does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "by_hand.h"

enum { START, UPDATE, STOP, COLUMNS = 6 };

static ai_status note(void *agent, int call, int amount) {
    uint32_t *checksum = agent;
    *checksum = *checksum * 31 + call * 16 + amount;
    return AI_RUNNING;
}

static ai_status start(void *agent, int amount) { return note(agent, START, amount); }
static ai_status update(void *agent, int amount) { return note(agent, UPDATE, amount); }
static void stop(void *agent, int amount, ai_stop_reason reason) { note(agent, STOP + reason, amount); }

static ai_status work_start(ai_brain *brain, ai_work_action *action) { return start(brain->agent, action->args.amount); }
static ai_status work_update(ai_brain *brain, ai_work_action *action) { return update(brain->agent, action->args.amount); }
static void work_stop(ai_brain *brain, ai_work_action *action, ai_stop_reason reason) {
    stop(brain->agent, action->args.amount, reason);
}

static void write_inputs(char workload, void *to, const double *row) {
    if (workload == 'M') *(ai_polled_inputs *)to = (ai_polled_inputs){row[0], row[1], row[2], row[3]};
    if (workload == 'U') *(ai_utility_inputs *)to = (ai_utility_inputs){row[0], row[1], row[2], row[3], row[4], row[5]};
    if (workload == 'T') *(ai_tree_inputs *)to = (ai_tree_inputs){row[0], row[1], row[2], row[3], row[4], row[5]};
}

static int64_t cpu_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

#define SPAWN(type) \
    for (type *all = calloc(agents, sizeof *all); i < agents; i++) \
    brains[i] = &type##_init(&all[i], &director, &checksums[i], i, 0)->brain, inputs[i] = &all[i].inputs
#define EACH(call) \
    for (int i = 0; i < agents; i++) call

int main(int count, char **arguments) {
    bool is_by_hand = !strcmp(arguments[1], "hand");
    char workload = arguments[2][0];
    int agents = atoi(arguments[3]), ticks = atoi(arguments[4]), i = 0;
    size_t size = (size_t)ticks * agents * COLUMNS;
    double *script = calloc(size, sizeof *script);
    if (fread(script, sizeof *script, size, fopen(arguments[5], "rb")) != size) return 1;

    static ai_director director;
    ai_director_init(&director, &(ai_game){.work_start = work_start, .work_update = work_update, .work_stop = work_stop});
    Callbacks callbacks = {start, update, stop};
    uint32_t *checksums = calloc(agents, sizeof *checksums);
    ai_brain **brains = calloc(agents, sizeof *brains);
    Mind *minds = calloc(agents, sizeof *minds);
    void **inputs = calloc(agents, sizeof *inputs);
    if (is_by_hand) {
        EACH((minds[i] = (Mind){.work = &callbacks, .agent = &checksums[i], .running = workload == 'M'}));
        EACH(inputs[i] = &minds[i].inputs);
    } else if (workload == 'M') SPAWN(ai_polled);
    else if (workload == 'U') SPAWN(ai_utility);
    else SPAWN(ai_tree);

    for (double dt; scanf("%d %lf", &ticks, &dt) == 2;) {
        int64_t spent = 0;
        EACH(checksums[i] = 0);
        for (int tick = 0; tick < ticks; tick++) {
            EACH(write_inputs(workload, inputs[i], &script[((size_t)tick * agents + i) * COLUMNS]));
            int64_t before = cpu_time(), began = cpu_time();
            if (!is_by_hand) EACH(ai_brain_tick(brains[i], dt));
            else if (workload == 'M') EACH(tick_polled(&minds[i], dt));
            else if (workload == 'U') EACH(tick_utility(&minds[i], dt));
            else EACH(tick_tree(&minds[i], dt));
            spent += cpu_time() - began - (began - before);
        }
        uint32_t checksum = 0;
        EACH(checksum = checksum * 31 + checksums[i]);
        printf("%lld %lu\n", (long long)spent, (unsigned long)checksum);
        fflush(stdout);
    }
}
