// The arena's Imp chases a player who walks past it. docs/engines.md says how to build this.

using System;
using Ai;

class Body {
    public double X, Y;
    public long Move; // The request of the move under way, or 0.
    public Value Target;
    public double Radius;

    public Value Position => new Value(X, Y);

    public double DistanceTo(Value point) => Math.Sqrt(Math.Pow(point.X - X, 2) + Math.Pow(point.Y - Y, 2));

    public void Walk(Brain brain, double step) {
        if (Move == 0) return;
        Value goal = Target.Kind == Kind.Thing ? ((Body)Target.Thing).Position : Target;
        double distance = DistanceTo(goal);
        if (distance <= Radius) {
            brain.FinishMove(Move, true);
            Move = 0;
            return;
        }
        double share = Math.Min(step / distance, 1);
        X += (goal.X - X) * share;
        Y += (goal.Y - Y) * share;
    }
}

class Chase : Game {
    public override void ReportError(Brain brain, string text) => Console.Error.WriteLine(text);
    public override Value PositionOf(Brain brain, object thing) => ((Body)thing).Position;

    public override void BeginMove(Brain brain, long request, Value target, double radius) {
        var body = (Body)brain.Agent;
        body.Move = request;
        body.Target = target;
        body.Radius = radius;
    }

    public override void CancelMove(Brain brain, long request) {
        var body = (Body)brain.Agent;
        if (body.Move == request) body.Move = 0;
    }

    // The ground is open. A level would ask its navigation mesh, and cast a ray.
    public override Value Reachable(Brain brain, Value point) => point;
    public override bool LineOfSight(Brain brain, Value first, Value second) => true;

    public override Status PlayUpdate(Brain brain, PlayAction play) => FinishAfter(play.Elapsed, 1);
    public override Status SwipeUpdate(Brain brain, SwipeAction swipe) => FinishAfter(swipe.Elapsed, 0.5);
    public override Status ThrowFireballUpdate(Brain brain, ThrowFireballAction fireball) =>
        FinishAfter(fireball.Elapsed, fireball.Args.windup);

    static Status FinishAfter(double elapsed, double seconds) =>
        elapsed < seconds ? Status.Running : Status.Succeeded;

    static void Main() {
        const double dt = 1.0 / 60;
        Body player = new Body { X = -14, Y = 2 }, body = new Body();
        var director = new Director(new Chase());
        var imp = new Imp(director, body, seed: 1);
        imp.Blackboard.melee_range = 6;
        imp.Inputs.health = 100;
        imp.Inputs.player = Value.Of(player);

        string shown = "";
        while (player.X < 14) {
            player.X += 2 * dt;
            imp.Inputs.distance = body.DistanceTo(player.Position);
            imp.Inputs.sees_player = imp.Inputs.distance < 10;
            if (imp.Inputs.sees_player) imp.Inputs.last_known_position = player.Position;
            director.Tick(dt);
            body.Walk(imp, 4 * dt);

            if (shown != imp.Active()) {
                shown = imp.Active();
                Console.WriteLine(FormattableString.Invariant(
                    $"{shown}: the Imp is at {body.X:F1}, the player at {player.X:F1}"));
            }
        }
        imp.Remove();
    }
}
