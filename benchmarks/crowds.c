/* Workloads M, U and T by hand, each in plain C and in a form that the compiler vectorizes.
   Every function takes the input arrays in the asset's order, and writes each member's action, from 0. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "rules.h"

#define DT (1.0 / 64)
#define RULES(name) \
    void name(int64_t count, void **inputs, uint8_t *restrict action, double *restrict elapsed)

/* M: a polled machine */

#define POLLED_INPUTS \
    const double *restrict health = inputs[0], *restrict distance = inputs[1]; \
    const uint8_t *restrict sees = inputs[2], *restrict staggered = inputs[3]
#define SETTLE(i) \
    for (int next; (next = next_leaf(action[i], elapsed[i], health[i], distance[i], sees[i], staggered[i])) != STAY;) \
    action[i] = next, elapsed[i] = 0

RULES(polled_scalar) {
    POLLED_INPUTS;
    for (int64_t i = 0; i < count; i++) {
        elapsed[i] += DT;
        SETTLE(i);
    }
}

/* Vectors find the few members that move, and only those take the branches. */
RULES(polled_vectorized) {
    POLLED_INPUTS;
    enum { CHUNK = 1024 };
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t size = count - first < CHUNK ? count - first : CHUNK;
        uint8_t moves[CHUNK];
        for (int64_t j = 0; j < size; j++) {
            int64_t i = first + j;
            double time = elapsed[i] += DT, far = distance[i];
            uint8_t leaf = action[i], seen = sees[i] != 0;
            moves[j] = ((leaf == DEATH) ^ (health[i] <= 0)) | ((leaf < HIT) & (staggered[i] != 0))
                | ((leaf <= WANDER) & seen) | ((leaf == STAND) & (time >= 0.5))
                | ((leaf == WANDER) & (time >= 0.75))
                | ((leaf >= APPROACH) & (leaf <= FIREBALL) & (seen ^ 1) & (far > 20))
                | (((leaf == APPROACH) | (leaf == SWIPE)) & (far > 6))
                | (((leaf == HIT) | (leaf == SWIPE) | ((leaf == APPROACH) & (far < 1.5))) & (time >= 0.25))
                | (((leaf == REPOSITION) | (leaf == FIREBALL)) & (far < 3))
                | ((leaf == REPOSITION) & seen & (time >= 0.5)) | ((leaf == FIREBALL) & (time >= 0.375));
        }
        for (uint8_t *at = moves; (at = memchr(at, 1, moves + size - at)); at++) SETTLE(first + (at - moves));
    }
}

/* U: eight behaviors */

INLINE double hump_without_branches(double x) {
    int low = x < 0.25, middle = x < 0.75;
    double t = x - (low ? 0 : middle ? 0.25 : 0.75);
    return (low ? 0.2 : middle ? 0.8 : 0.5)
        + t * ((low ? 0 : middle ? 0.4 : -0.8)
        + t * ((low ? 27.2 : middle ? -3.6 : -8.0) + t * (low ? -70.4 : middle ? 3.2 : 25.6)));
}

/* Good to about 14 digits for small arguments. A crowd may not do this, as it must equal Python's exp. */
INLINE double approximate_exp(double x) {
    double shifted = x * M_LOG2E + 0x1.8p52, r = x - (shifted - 0x1.8p52) * M_LN2, sum = 1, scale;
#pragma GCC unroll 11
    for (int n = 11; n > 0; n--) sum = 1 + sum * (r * (1.0 / n));
    uint64_t bits;
    memcpy(&bits, &shifted, 8);
    bits = (bits + 1023) << 52;
    memcpy(&scale, &bits, 8);
    return sum * scale;
}

#define UTILITY(EACH) \
    const double *restrict a = inputs[0], *restrict b = inputs[1], *restrict c = inputs[2]; \
    const double *restrict d = inputs[3], *restrict e = inputs[4], *restrict f = inputs[5]; \
    for (int64_t i = 0; i < count; i++) { \
        double health = a[i], ammo = b[i], threat = c[i], cover = d[i], hunger = e[i], fatigue = f[i]; \
        double best = 0, score; \
        int64_t choice = 0; \
        BEHAVIORS(EACH) \
        action[i] = choice; \
    }

#define WITHOUT_BRANCHES(number, filter, slope, linear, square, shift, logistic, cubic) \
    score = (1 - slope * linear) * (0.9 * square * square + 0.1) * hump_without_branches(cubic) \
        / (1 + approximate_exp(shift - 10 * logistic)); \
    score = filter ? score : 0; \
    choice = score > best ? number : choice; \
    best = score > best ? score : best;

RULES(utility_scalar) { UTILITY(WITH_BRANCHES) }
RULES(utility_vectorized) { UTILITY(WITHOUT_BRANCHES) }

/* T: a reactive selector */

#define TREE_INPUTS \
    const double *restrict health = inputs[0], *restrict distance = inputs[2], *restrict hunger = inputs[5]; \
    const int64_t *restrict ammo = inputs[1]; \
    const uint8_t *restrict sees = inputs[3], *restrict heard = inputs[4]

RULES(tree_scalar) {
    TREE_INPUTS;
    for (int64_t i = 0; i < count; i++)
        action[i] = health[i] < 12 ? 0 : distance[i] < 4 ? 1 : ammo[i] == 0 ? 2 : sees[i] && distance[i] < 17 ? 3
            : sees[i] ? 4 : heard[i] ? 5 : hunger[i] > 0.5 ? 6 : 7;
}

RULES(tree_vectorized) {
    TREE_INPUTS;
    for (int64_t i = 0; i < count; i++) {
        uint8_t branch = 7 - (hunger[i] > 0.5);
        branch = heard[i] ? 5 : branch;
        branch = sees[i] ? 4 : branch;
        branch = (sees[i] != 0) & (distance[i] < 17) ? 3 : branch;
        branch = ammo[i] == 0 ? 2 : branch;
        branch = distance[i] < 4 ? 1 : branch;
        action[i] = health[i] < 12 ? 0 : branch;
    }
}
