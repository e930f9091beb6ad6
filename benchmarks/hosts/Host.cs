// The game for generated C#. `benchmarks/compiled.py` says what a host does.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Ai;

class Host : Game {
    const int Start = 0, Update = 1, Stop = 2, Columns = 6;

    class Npc { public uint Checksum; }

    static Status Note(Brain brain, int call, WorkAction action) {
        var npc = (Npc)brain.Agent;
        npc.Checksum = npc.Checksum * 31 + (uint)(call * 16 + (int)action.Args.amount);
        return Status.Running;
    }

    public override Status WorkStart(Brain brain, WorkAction action) => Note(brain, Start, action);
    public override Status WorkUpdate(Brain brain, WorkAction action) => Note(brain, Update, action);
    public override void WorkStop(Brain brain, WorkAction action, StopReason reason) => Note(brain, Stop + (int)reason, action);
    public override void ReportError(Brain brain, string text) => Console.Error.WriteLine(text);

    static void WriteInputs(Brain brain, double[] script, int at) {
        if (brain is Polled) {
            var to = ((Polled)brain).Inputs;
            to.health = script[at]; to.distance = script[at + 1];
            to.sees_player = script[at + 2] != 0; to.staggered = script[at + 3] != 0;
        } else if (brain is Utility) {
            var to = ((Utility)brain).Inputs;
            to.health = script[at]; to.ammo = script[at + 1]; to.threat = script[at + 2];
            to.cover = script[at + 3]; to.hunger = script[at + 4]; to.fatigue = script[at + 5];
        } else {
            var to = ((Tree)brain).Inputs;
            to.health = script[at]; to.ammo = (long)script[at + 1]; to.distance = script[at + 2];
            to.sees_player = script[at + 3] != 0; to.heard_noise = script[at + 4] != 0; to.hunger = script[at + 5];
        }
    }

    // In microseconds. Mono's own TotalProcessorTime counts in hundredths of a second.
    [DllImport("libc", EntryPoint = "clock")]
    static extern long CpuTime();

    static void Main(string[] arguments) {
        string workload = arguments[0];
        int agents = int.Parse(arguments[1]);
        var script = new double[int.Parse(arguments[2]) * agents * Columns];
        Buffer.BlockCopy(File.ReadAllBytes(arguments[3]), 0, script, 0, script.Length * sizeof(double));

        var director = new Director(new Host());
        Npc[] npcs = Enumerable.Range(0, agents).Select(_ => new Npc()).ToArray();
        Brain[] brains = npcs.Select<Npc, Brain>((npc, seed) => {
            if (workload == "M") return new Polled(director, npc, seed);
            if (workload == "U") return new Utility(director, npc, seed);
            return new Tree(director, npc, seed);
        }).ToArray();

        for (string line; (line = Console.ReadLine()) != null;) {
            int ticks = int.Parse(line.Split()[0]);
            double dt = double.Parse(line.Split()[1], CultureInfo.InvariantCulture);
            long spent = 0;
            foreach (Npc npc in npcs) npc.Checksum = 0;
            for (int tick = 0; tick < ticks; tick++) {
                for (int i = 0; i < agents; i++) WriteInputs(brains[i], script, (tick * agents + i) * Columns);
                long before = CpuTime(), began = CpuTime();
                foreach (Brain brain in brains) brain.Tick(dt);
                spent += CpuTime() - began - (began - before);
            }
            Console.WriteLine($"{spent * 1000} {npcs.Aggregate(0u, (sum, npc) => sum * 31 + npc.Checksum)}");
        }
    }
}
