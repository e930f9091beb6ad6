"""Which run implements which kind of node."""

from .. import model
from .actions.classes import ClassRun
from .actions.functions import FunctionRun
from .core.plan import RUNS
from .machines.machine import MachineRun
from .trees import claims, composites, decorators, invitations, leaves, reactive
from .utility.selector import UtilityRun

RUNS.update(
    {
        model.Machine: MachineRun,
        model.Utility: UtilityRun,
        model.Sequence: composites.SequenceRun,
        model.Selector: composites.SelectorRun,
        model.ReactiveSequence: reactive.ReactiveSequenceRun,
        model.ReactiveSelector: reactive.ReactiveSelectorRun,
        model.Parallel: composites.ParallelRun,
        model.Race: composites.RaceRun,
        model.Random: decorators.RandomRun,
        model.Invert: decorators.InvertRun,
        model.Repeat: decorators.RepeatRun,
        model.Retry: decorators.RetryRun,
        model.Timeout: decorators.TimeoutRun,
        model.Cooldown: decorators.CooldownRun,
        model.Claim: claims.ClaimRun,
        model.Invite: invitations.InviteRun,
        model.Accept: invitations.AcceptRun,
        model.If: decorators.IfRun,
        model.Condition: leaves.ConditionRun,
        model.Wait: leaves.WaitRun,
        model.WaitFor: leaves.WaitForRun,
        model.Set: leaves.SetRun,
        model.Send: leaves.SendRun,
        model.Broadcast: leaves.BroadcastRun,
        model.Cancel: leaves.CancelRun,
        model.Raise: leaves.RaiseRun,
        model.Log: leaves.LogRun,
    }
)
NODES = tuple(RUNS)
"""The built-in kinds."""
RUNS.update({"class": ClassRun, "function": FunctionRun})
