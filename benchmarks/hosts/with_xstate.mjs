// Workload M in XState: one machine for all, and an actor for each NPC, which gets one event a tick.
import { createActor, createMachine } from "xstate";
import { StopReason } from "./ai.mjs";

const to = (id, holds) => ({ target: `#${id}`, guard: ({ context: { mind } }) => holds(mind.inputs, mind.elapsed) });

function leaf(id, amount, ...always) {
  const action = { args: { amount } };
  const entry = ({ context: { mind } }) => {
    mind.entered = action;
    mind.elapsed = 0;
  };
  return { id, entry, always };
}

// XState tries inner states first, and the workload outer ones. So each leaf lists its ancestors' transitions.
const dies = to("Death", (now) => now.health <= 0);
const staggers = to("Hit", (now) => now.staggered);
const idle = [dies, staggers, to("Approach", (now) => now.sees_player)];
const combat = [dies, staggers, to("Stand", (now) => !now.sees_player && now.distance > 20)];
const melee = [...combat, to("Reposition", (now) => now.distance > 6)];
const ranged = [...combat, to("Approach", (now) => now.distance < 3)];
const layer = (states) => ({ initial: Object.keys(states)[0], states });

const machine = createMachine({
  context: ({ input }) => ({ mind: input }),
  ...layer({
    Idle: layer({
      Stand: leaf("Stand", 1, ...idle, to("Wander", (_, elapsed) => elapsed >= 0.5)),
      Wander: leaf("Wander", 2, ...idle, to("Stand", (_, elapsed) => elapsed >= 0.75)),
    }),
    Combat: layer({
      Melee: layer({
        Approach: leaf("Approach", 3, ...melee, to("Swipe", (now, elapsed) => elapsed >= 0.25 && now.distance < 1.5)),
        Swipe: leaf("Swipe", 4, ...melee, to("Approach", (_, elapsed) => elapsed >= 0.25)),
      }),
      Ranged: layer({
        Reposition: leaf("Reposition", 5, ...ranged, to("Fireball", (now, elapsed) => elapsed >= 0.5 && now.sees_player)),
        Fireball: leaf("Fireball", 6, ...ranged, to("Reposition", (_, elapsed) => elapsed >= 0.375)),
      }),
    }),
    Hit: leaf("Hit", 7, dies, to("Approach", (_, elapsed) => elapsed >= 0.25)),
    Death: leaf("Death", 8, to("Stand", (now) => now.health > 0)),
  }),
});
const POLL = { type: "poll" };

export class Polled {
  inputs = { health: 100, distance: 30, sees_player: false, staggered: false };
  elapsed = 0;
  entered = null;
  running = null;

  constructor(game, agent) {
    this.game = game;
    this.agent = agent;
    this.actor = createActor(machine, { input: this }).start();
  }

  tick(dt) {
    this.elapsed += dt;
    this.actor.send(POLL);
    if (this.entered) {
      if (this.running) this.game.workStop(this, this.running, StopReason.TRANSITION);
      this.running = this.entered;
      this.entered = null;
      this.game.workStart(this, this.running);
    }
    this.game.workUpdate(this, this.running);
  }
}
