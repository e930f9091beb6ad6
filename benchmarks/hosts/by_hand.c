#include "by_hand.h"

#include "../rules.h"

INLINE void stop(Mind *mind, ai_stop_reason reason) {
    if (mind->running) mind->work->stop(mind->agent, mind->running, reason);
    mind->running = 0;
}

INLINE void start(Mind *mind, int amount) {
    mind->running = amount;
    if (amount && mind->work->start(mind->agent, amount) != AI_RUNNING) stop(mind, AI_STOP_REASON_FINISHED);
}

INLINE void update(Mind *mind) {
    if (mind->running && mind->work->update(mind->agent, mind->running) != AI_RUNNING)
        stop(mind, AI_STOP_REASON_FINISHED);
}

INLINE void run(Mind *mind, int amount, ai_stop_reason reason) {
    if (amount != mind->running) {
        stop(mind, reason);
        start(mind, amount);
    }
    update(mind);
}

void tick_polled(Mind *mind, double dt) {
    const ai_polled_inputs *in = &mind->inputs.polled;
    bool has_moved = false;
    int next;
    mind->elapsed += dt;
    while ((next = next_leaf(mind->leaf, mind->elapsed, in->health, in->distance, in->sees_player, in->staggered)) != STAY)
        mind->leaf = next, mind->elapsed = 0, has_moved = true;
    if (has_moved) {
        stop(mind, AI_STOP_REASON_TRANSITION);
        start(mind, mind->leaf + 1);
    }
    update(mind);
}

void tick_utility(Mind *mind, double dt) {
    const ai_utility_inputs *in = &mind->inputs.utility;
    double health = in->health, ammo = in->ammo, threat = in->threat;
    double cover = in->cover, hunger = in->hunger, fatigue = in->fatigue;
    double best = 0, score;
    int choice = -1;
    BEHAVIORS(WITH_BRANCHES)
    run(mind, choice + 1, AI_STOP_REASON_REPLANNING);
}

void tick_tree(Mind *mind, double dt) {
    const ai_tree_inputs *in = &mind->inputs.tree;
    int amount = in->health < 12 ? 1 : in->distance < 4 ? 2 : in->ammo == 0 ? 3 : in->sees_player && in->distance < 17 ? 4
        : in->sees_player ? 5 : in->heard_noise ? 6 : in->hunger > 0.5 ? 7 : in->health > 0 ? 8 : 0;
    run(mind, amount, AI_STOP_REASON_PREEMPTED);
}
