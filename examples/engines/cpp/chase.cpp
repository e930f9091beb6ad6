// The arena's Imp chases a player who walks past it. docs/engines.md says how to build this.

#include <cmath>
#include <cstdio>
#include <string>

#include "ai/ai.h"

struct Body {
    double x, y;
    int64_t move = 0; // The request of the move under way, or 0.
    ai_value target = ai_none();
    double radius = 0;
};

static Body &body_of(ai_brain *brain) { return *static_cast<Body *>(brain->agent); }

static ai_value position_of(ai_brain *, void *thing) {
    auto *body = static_cast<Body *>(thing);
    return ai_point2(body->x, body->y);
}

static ai_status finish_after(double elapsed, double seconds) {
    return elapsed < seconds ? AI_RUNNING : AI_SUCCEEDED;
}

static ai_game make_game() {
    ai_game game = {};
    game.position_of = position_of;
    game.begin_move = [](ai_brain *brain, int64_t request, ai_value target, double radius) {
        Body &body = body_of(brain);
        body = {body.x, body.y, request, target, radius};
    };
    game.cancel_move = [](ai_brain *brain, int64_t request) {
        if (body_of(brain).move == request) body_of(brain).move = 0;
    };
    // The ground is open. A level would ask its navigation mesh, and cast a ray.
    game.reachable = [](ai_brain *, ai_value point) { return point; };
    game.line_of_sight = [](ai_brain *, ai_value, ai_value) { return true; };
    game.play_update = [](ai_brain *, ai_play_action *play) { return finish_after(play->elapsed, 1); };
    game.swipe_update = [](ai_brain *, ai_swipe_action *swipe) { return finish_after(swipe->elapsed, 0.5); };
    game.throw_fireball_update = [](ai_brain *, ai_throw_fireball_action *fireball) {
        return finish_after(fireball->elapsed, fireball->args.windup);
    };
    return game;
}

static void walk(ai_brain *brain, double step) {
    Body &body = body_of(brain);
    if (!body.move) return;
    void *thing = ai_as_thing(body.target);
    ai_value goal = thing ? position_of(brain, thing) : body.target;
    double distance = std::hypot(goal.x - body.x, goal.y - body.y);
    if (distance <= body.radius) {
        ai_brain_finish_move(brain, body.move, true);
        body.move = 0;
        return;
    }
    double share = std::fmin(step / distance, 1);
    body.x += (goal.x - body.x) * share;
    body.y += (goal.y - body.y) * share;
}

int main() {
    const double dt = 1.0 / 60;
    const ai_game game = make_game();
    Body player = {-14, 2}, body = {0, 0};
    ai_director director;
    ai_imp imp;
    ai_director_init(&director, &game);
    ai_imp_init(&imp, &director, &body, /* seed */ 1, /* offset */ 0);
    imp.blackboard.melee_range = 6;
    imp.inputs.health = 100;
    imp.inputs.player = ai_thing(&player);

    std::string shown;
    while (player.x < 14) {
        player.x += 2 * dt;
        imp.inputs.distance = std::hypot(player.x - body.x, player.y - body.y);
        imp.inputs.sees_player = imp.inputs.distance < 10;
        if (imp.inputs.sees_player) imp.inputs.last_known_position = position_of(&imp.brain, &player);
        ai_director_tick(&director, dt);
        walk(&imp.brain, 4 * dt);

        if (shown != ai_brain_active(&imp.brain, 0)) {
            shown = ai_brain_active(&imp.brain, 0);
            std::printf("%s: the Imp is at %.1f, the player at %.1f\n", shown.c_str(), body.x, player.x);
        }
    }
    ai_brain_remove(&imp.brain);
}
