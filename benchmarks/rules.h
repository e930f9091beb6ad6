/* The decisions of workloads M and U by hand, for the rivals of crowds and of compiled code. */
#include <math.h>

#define INLINE static inline __attribute__((always_inline))

/* M: a polled machine */

enum { STAND, WANDER, APPROACH, SWIPE, REPOSITION, FIREBALL, HIT, DEATH, STAY };

INLINE int next_leaf(int leaf, double elapsed, double health, double distance, int sees, int staggered) {
    if (leaf == DEATH) return health > 0 ? STAND : STAY;
    if (health <= 0) return DEATH;
    if (leaf == HIT) return elapsed >= 0.25 ? APPROACH : STAY;
    if (staggered) return HIT;
    if (leaf == STAND) return sees ? APPROACH : elapsed >= 0.5 ? WANDER : STAY;
    if (leaf == WANDER) return sees ? APPROACH : elapsed >= 0.75 ? STAND : STAY;
    if (!sees && distance > 20) return STAND;
    if (leaf == APPROACH) return distance > 6 ? REPOSITION : distance < 1.5 && elapsed >= 0.25 ? SWIPE : STAY;
    if (leaf == SWIPE) return distance > 6 ? REPOSITION : elapsed >= 0.25 ? APPROACH : STAY;
    if (distance < 3) return APPROACH;
    if (leaf == REPOSITION) return elapsed >= 0.5 && sees ? FIREBALL : STAY;
    return elapsed >= 0.375 ? REPOSITION : STAY;
}

/* U: eight behaviors */

INLINE double hump(double x) {
    if (x < 0.25) return 0.2 + x * x * (27.2 - 70.4 * x);
    if (x < 0.75) return x -= 0.25, 0.8 + x * (0.4 + x * (3.2 * x - 3.6));
    return x -= 0.75, 0.5 + x * (x * (25.6 * x - 8.0) - 0.8);
}

#define BEHAVIORS(EACH) \
    EACH(0, ammo > 0.25, 0.8, health, threat, 5, ammo, cover) \
    EACH(1, ammo < 0.75, 0.7, cover, fatigue, 6, threat, health) \
    EACH(2, threat > 0.25, 0.6, fatigue, threat, 4, hunger, ammo) \
    EACH(3, cover > 0.25, 0.5, threat, cover, 5.5, fatigue, hunger) \
    EACH(4, health < 0.75, 0.8, ammo, hunger, 6, cover, threat) \
    EACH(5, hunger > 0.25, 0.7, cover, hunger, 4, health, fatigue) \
    EACH(6, fatigue > 0.25, 0.6, hunger, ammo, 5.5, fatigue, threat) \
    EACH(7, threat < 0.75, 0.5, fatigue, health, 5, ammo, hunger)
#define WITH_BRANCHES(number, filter, slope, linear, square, shift, logistic, cubic) \
    if (filter) { \
        score = (1 - slope * linear) * (0.9 * square * square + 0.1) * hump(cubic) \
            / (1 + exp(shift - 10 * logistic)); \
        if (score > best) best = score, choice = number; \
    }
