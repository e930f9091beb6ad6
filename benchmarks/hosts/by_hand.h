/* Workloads M, U and T by hand, with the callbacks that generated code makes. */
#include "ai.h" /* for its statuses, reasons and structs of inputs */

typedef struct {
    ai_status (*start)(void *agent, int amount);
    ai_status (*update)(void *agent, int amount);
    void (*stop)(void *agent, int amount, ai_stop_reason reason);
} Callbacks;

typedef struct {
    union {
        ai_polled_inputs polled;
        ai_utility_inputs utility;
        ai_tree_inputs tree;
    } inputs;
    const Callbacks *work;
    void *agent;
    int running; /* the amount of the action that runs, or 0 */
    int leaf;
    double elapsed;
} Mind;

void tick_polled(Mind *mind, double dt);
void tick_utility(Mind *mind, double dt);
void tick_tree(Mind *mind, double dt);
