// The game for generated JavaScript and XState. `benchmarks/compiled.py` says what a host does.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Director, Polled, Tree, Utility } from "./ai.mjs";

const START = 0, UPDATE = 1, STOP = 2, COLUMNS = 6;
const [implementation, workload, agents, , file] = process.argv.slice(2);
const script = new Float64Array(new Uint8Array(readFileSync(file)).buffer);

function note(npc, call, amount) {
  npc.checksum = (Math.imul(npc.checksum, 31) + call * 16 + amount) | 0;
}

const game = {
  workStart: (brain, action) => note(brain.agent, START, action.args.amount),
  workUpdate: (brain, action) => note(brain.agent, UPDATE, action.args.amount),
  workStop: (brain, action, reason) => note(brain.agent, STOP + reason, action.args.amount),
};

const writeInputs = {
  M(to, at) {
    to.health = script[at]; to.distance = script[at + 1];
    to.sees_player = script[at + 2] !== 0; to.staggered = script[at + 3] !== 0;
  },
  U(to, at) {
    to.health = script[at]; to.ammo = script[at + 1]; to.threat = script[at + 2];
    to.cover = script[at + 3]; to.hunger = script[at + 4]; to.fatigue = script[at + 5];
  },
  T(to, at) {
    to.health = script[at]; to.ammo = script[at + 1]; to.distance = script[at + 2];
    to.sees_player = script[at + 3] !== 0; to.heard_noise = script[at + 4] !== 0; to.hunger = script[at + 5];
  },
}[workload];

function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

const npcs = Array.from({ length: Number(agents) }, () => ({ checksum: 0 }));
const director = new Director(game);
const Peer = implementation === "xstate" && (await import("./with_xstate.mjs")).Polled;
const Archetype = { M: Polled, U: Utility, T: Tree }[workload];
const brains = npcs.map((npc, seed) => (Peer ? new Peer(game, npc) : new Archetype(director, npc, seed)));

function tickAll(dt) {
  for (const brain of brains) brain.tick(dt);
}

for await (const line of createInterface({ input: process.stdin })) {
  const [ticks, dt] = line.split(" ").map(Number);
  let spent = 0;
  for (const npc of npcs) npc.checksum = 0;
  for (let tick = 0; tick < ticks; tick++) {
    brains.forEach((brain, i) => writeInputs(brain.inputs, (tick * npcs.length + i) * COLUMNS));
    const before = cpuTime(), began = cpuTime();
    tickAll(dt);
    spent += cpuTime() - began - (began - before);
  }
  console.log(`${spent} ${npcs.reduce((sum, npc) => (Math.imul(sum, 31) + npc.checksum) >>> 0, 0)}`);
}
